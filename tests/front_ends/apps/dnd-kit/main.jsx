import { DndContext, PointerSensor, closestCenter, useSensor, useSensors } from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable } from "@dnd-kit/sortable";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Item({ id }) {
  const { attributes, listeners, setNodeRef } = useSortable({ id });
  return (
    <li ref={setNodeRef} style={{ display: "flex" }}>
      <button {...attributes} {...listeners} aria-label={`Move ${id}`}>⠿</button>
      <span>{id}</span>
    </li>
  );
}

function App() {
  const [items, setItems] = useState(["Lamp", "Rake", "Vase", "Wool"]);
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { distance: 8 } }));
  const move = ({ active, over }) => setItems(arrayMove(items, items.indexOf(active.id), items.indexOf(over.id)));
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={move}>
      <SortableContext items={items}>
        <ul>{items.map((id) => <Item key={id} id={id} />)}</ul>
      </SortableContext>
      <p>Order: {items.join(" ")}.</p>
    </DndContext>
  );
}

createRoot(document.getElementById("root")).render(<App />);
