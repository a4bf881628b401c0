import { DragDropContext, Draggable, Droppable } from "@hello-pangea/dnd";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const Card = ({ name, index }) => (
  <Draggable draggableId={name} index={index}>
    {(card) => <div className="card" ref={card.innerRef} {...card.draggableProps} {...card.dragHandleProps}>{name}</div>}
  </Draggable>
);

function App() {
  const [lanes, setLanes] = useState({ Waiting: ["Lamp", "Rake", "Vase", "Wool"], Packed: ["Bell"], Sent: [] });
  function move({ source, destination }) {
    if (!destination) return;
    const next = structuredClone(lanes);
    next[destination.droppableId].splice(destination.index, 0, ...next[source.droppableId].splice(source.index, 1));
    setLanes(next);
  }
  return (
    <DragDropContext onDragEnd={move}>
      <div style={{ display: "flex" }}>
        {Object.entries(lanes).map(([lane, names]) => (
          <section key={lane} aria-label={lane}>
            <h2>Lane</h2>
            <Droppable droppableId={lane}>
              {(list) => (
                <div ref={list.innerRef} {...list.droppableProps}>
                  {names.map((name, index) => <Card key={name} name={name} index={index} />)}
                  {list.placeholder}
                </div>
              )}
            </Droppable>
          </section>
        ))}
      </div>
      <p>Order: {Object.values(lanes).map((names) => names.join(" ")).join("/")}.</p>
    </DragDropContext>
  );
}

createRoot(document.getElementById("root")).render(<App />);
