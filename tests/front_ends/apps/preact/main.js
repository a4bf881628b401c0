import { h, render } from "preact";
import { useState } from "preact/hooks";
import { SIZES, saveForm } from "../api.js";

function App() {
  const [isOpen, setOpen] = useState(false);
  const [saved, setSaved] = useState("");
  const form = h("form", { onSubmit: (event) => saveForm(event).then(setSaved) },
    h("label", null, "Recipient", h("input", { name: "to" })),
    h("label", null, h("input", { type: "checkbox", name: "gift" }), "Gift wrap"),
    h("label", null, "Size", h("select", { name: "size" }, SIZES.map(({ value, label }) => h("option", { value }, label)))),
    h("button", null, "Send"),
  );
  return [h("button", { onClick: () => setOpen(true) }, "New order"), isOpen && form, h("p", null, saved)];
}

render(h(App), document.getElementById("root"));
