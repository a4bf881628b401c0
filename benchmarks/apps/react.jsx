import { useState } from "react";
import { createRoot } from "react-dom/client";

const start = Array.from({ length: window.ROWS }, (_, id) => ({ id, name: `Parcel ${id}` }));

function Parcels() {
  const [rows, setRows] = useState(start);
  const [name, setName] = useState("");
  function add() {
    setRows([...rows, { id: rows.length, name }]);
    setName("");
  }
  return (
    <main>
      <h1>Parcels</h1>
      <input id="name" aria-label="Name" value={name} onChange={(event) => setName(event.target.value)} />
      <button id="add" onClick={add}>
        Add
      </button>
      <p>{rows.length} parcels</p>
      <ul>
        {rows.map((row) => (
          <li key={row.id} className="row">
            <span>{row.name}</span>
            <button onClick={() => setRows(rows.filter((other) => other !== row))}>Remove</button>
          </li>
        ))}
      </ul>
    </main>
  );
}

createRoot(document.getElementById("root")).render(<Parcels />);
