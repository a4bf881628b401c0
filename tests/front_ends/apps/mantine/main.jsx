import "@mantine/core/styles.css";
import { Button, Checkbox, MantineProvider, Modal, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { SIZES, saveForm } from "../api.js";

function App() {
  const [isOpen, setOpen] = useState(false);
  const [saved, setSaved] = useState("");
  const send = (event) => saveForm(event).then((said) => (setSaved(said), setOpen(false)));
  return (
    <MantineProvider>
      <Button onClick={() => setOpen(true)}>New order</Button>
      <Modal opened={isOpen} onClose={() => setOpen(false)} title="Order">
        <form onSubmit={send}>
          <TextInput name="to" label="Recipient" />
          <Checkbox name="gift" label="Gift wrap" />
          <Select name="size" label="Size" data={SIZES} defaultValue="small" />
          <Button type="submit">Send</Button>
        </form>
      </Modal>
      <p>{saved}</p>
    </MantineProvider>
  );
}

createRoot(document.getElementById("root")).render(<App />);
