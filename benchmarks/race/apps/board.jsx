import { useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { createRoot } from "react-dom/client";

const LANES = ["Backlog", "Doing", "Review", "Done"];
const OWNERS = ["Ines", "Kofi", "Mei", "Olav", "Priya"];
const first = Array.from({ length: 40 }, (_, id) => ({
  id,
  title: `Task ${100 + id}`,
  lane: id % 4,
  owner: OWNERS[id % 5],
}));

function Card({ card, onMove, onRename }) {
  return (
    <li className="card">
      <h3>{card.title}</h3>
      <p className="card-owner">
        Owner: <span className="badge">{card.owner}</span>
      </p>
      <div className="card-actions">
        <button aria-label="Move left" disabled={card.lane === 0} onClick={() => onMove(-1)}>
          ←
        </button>
        <button aria-label="Move right" disabled={card.lane === LANES.length - 1} onClick={() => onMove(1)}>
          →
        </button>
        <button onClick={onRename}>Rename</button>
      </div>
    </li>
  );
}

function RenameDialog({ card, onSave, onClose }) {
  const [title, setTitle] = useState(card.title);
  const field = useRef(null);
  useEffect(() => {
    field.current.focus();
  }, []);
  function submit(event) {
    event.preventDefault();
    onSave(title);
    onClose();
  }
  return createPortal(
    <div className="backdrop" onKeyDown={(event) => event.key === "Escape" && onClose()}>
      <div className="dialog" role="dialog" aria-modal="true" aria-labelledby="dialog-title">
        <h2 id="dialog-title">Rename the card</h2>
        <form onSubmit={submit}>
          <label>
            Title <input ref={field} value={title} onChange={(event) => setTitle(event.target.value)} />
          </label>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button disabled={!title.trim()}>Save</button>
        </form>
      </div>
    </div>,
    document.body,
  );
}

function Board() {
  const [cards, setCards] = useState(first);
  const [renamed, setRenamed] = useState(null);
  const [news, setNews] = useState("");
  function update(card, change) {
    const next = { ...card, ...change };
    setCards(cards.map((each) => (each === card ? next : each)));
    setNews(`Now in ${LANES[next.lane]}: card ${next.id}.`);
  }
  return (
    <main>
      <h1>Sprint board</h1>
      <div className="lanes">
        {LANES.map((name, lane) => {
          const own = cards.filter((card) => card.lane === lane);
          return (
            <section key={name} className="lane">
              <h2>
                {name} <small>({own.length})</small>
              </h2>
              <ul>
                {own.map((card) => (
                  <Card
                    key={card.id}
                    card={card}
                    onMove={(by) => update(card, { lane: lane + by })}
                    onRename={() => setRenamed(card)}
                  />
                ))}
              </ul>
            </section>
          );
        })}
      </div>
      <p role="status">{news}</p>
      {renamed && (
        <RenameDialog card={renamed} onSave={(title) => update(renamed, { title })} onClose={() => setRenamed(null)} />
      )}
    </main>
  );
}

createRoot(document.getElementById("root")).render(<Board />);
