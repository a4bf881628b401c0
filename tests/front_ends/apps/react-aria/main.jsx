import * as UI from "react-aria-components";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { SIZES, saveForm } from "../api.js";

function App() {
  const [isOpen, setOpen] = useState(false);
  const [saved, setSaved] = useState("");
  const send = (event) => saveForm(event).then((said) => (setSaved(said), setOpen(false)));
  return (
    <>
      <UI.Button onPress={() => setOpen(true)}>New order</UI.Button>
      <UI.Modal isOpen={isOpen} onOpenChange={setOpen}>
        <UI.Dialog aria-label="Order">
          <UI.Form onSubmit={send}>
            <UI.TextField name="to"><UI.Label>Recipient</UI.Label><UI.Input /></UI.TextField>
            <UI.Checkbox name="gift">Gift wrap</UI.Checkbox>
            <UI.Select name="size" defaultValue="small">
              <UI.Label>Size</UI.Label>
              <UI.Button><UI.SelectValue /></UI.Button>
              <UI.Popover>
                <UI.ListBox>{SIZES.map(({ value, label }) => <UI.ListBoxItem key={value} id={value}>{label}</UI.ListBoxItem>)}</UI.ListBox>
              </UI.Popover>
            </UI.Select>
            <UI.Button type="submit">Send</UI.Button>
          </UI.Form>
        </UI.Dialog>
      </UI.Modal>
      <p>{saved}</p>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
