import * as UI from "@headlessui/react";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { SIZES, saveForm } from "../api.js";

function App() {
  const [isOpen, setOpen] = useState(false);
  const [saved, setSaved] = useState("");
  const send = (event) => saveForm(event).then((said) => (setSaved(said), setOpen(false)));
  return (
    <>
      <UI.Button onClick={() => setOpen(true)}>New order</UI.Button>
      <UI.Dialog open={isOpen} onClose={setOpen} transition>
        <UI.DialogPanel as="form" onSubmit={send}>
          <UI.Field><UI.Label>Recipient</UI.Label><UI.Input name="to" /></UI.Field>
          <UI.Field><UI.Checkbox name="gift" /><UI.Label>Gift wrap</UI.Label></UI.Field>
          <UI.Listbox name="size" defaultValue="small">
            <UI.ListboxButton>Size</UI.ListboxButton>
            <UI.ListboxOptions anchor="bottom">
              {SIZES.map(({ value, label }) => <UI.ListboxOption key={value} value={value}>{label}</UI.ListboxOption>)}
            </UI.ListboxOptions>
          </UI.Listbox>
          <button>Send</button>
        </UI.DialogPanel>
      </UI.Dialog>
      <p>{saved}</p>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
