import { useState } from "react";
import { createRoot } from "react-dom/client";

function App() {
  const [log, setLog] = useState("");
  const say = (text) => setLog(`${log} ${text}.`);
  return (
    <>
      <p onDoubleClick={() => say("Opened notes")}>notes</p>
      <p onContextMenu={() => say("Menu of plan")}>plan</p>
      <p draggable onDragStart={(event) => event.dataTransfer.setData("text", "photo")}>photo</p>
      <div aria-label="Bin" onDragOver={(event) => event.preventDefault()} onDrop={(event) => say(`Binned ${event.dataTransfer.getData("text")}`)} />
      <output>{log}</output>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
