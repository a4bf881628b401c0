import { Button, Checkbox, Dialog, FormControlLabel, MenuItem, Snackbar, TextField } from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { save } from "../api.js";

function App() {
  const [order, setOrder] = useState(null);
  const [saved, setSaved] = useState("");
  const set = (key, member) => (event) => setOrder({ ...order, [key]: event.target[member] });
  const send = () => save(order).then(setSaved).then(() => setOrder(null));
  return (
    <>
      <Button onClick={() => setOrder({ to: "", size: "small", gift: false })}>New order</Button>
      <Dialog open={!!order}>
        <TextField label="Recipient" value={order?.to ?? ""} onChange={set("to", "value")} />
        <FormControlLabel label="Gift wrap" control={<Checkbox checked={!!order?.gift} onChange={set("gift", "checked")} />} />
        <TextField select label="Size" value={order?.size ?? "small"} onChange={set("size", "value")}>
          <MenuItem value="small">Small</MenuItem>
          <MenuItem value="large">Large</MenuItem>
        </TextField>
        <Button onClick={send}>Send</Button>
      </Dialog>
      <Snackbar open={!!saved} message={saved} />
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
