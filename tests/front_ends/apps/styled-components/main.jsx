import { styled } from "styled-components";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { SIZES, saveForm } from "../api.js";

const Panel = styled.form`
  display: ${({ $isOpen }) => ($isOpen ? "grid" : "none")};
`;

function App() {
  const [isOpen, setOpen] = useState(false);
  const [saved, setSaved] = useState("");
  const send = (event) => saveForm(event).then((said) => (setSaved(said), setOpen(false)));
  return (
    <>
      <button onClick={() => setOpen(true)}>New order</button>
      <Panel $isOpen={isOpen} onSubmit={send}>
        <label>Recipient <input name="to" /></label>
        <label><input type="checkbox" name="gift" /> Gift wrap</label>
        <label>Size <select name="size">{SIZES.map((size) => <option key={size.value} {...size} />)}</select></label>
        <button>Send</button>
      </Panel>
      <p>{saved}</p>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
