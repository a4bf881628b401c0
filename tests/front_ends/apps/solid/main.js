import { Show, createSignal } from "solid-js";
import html from "solid-js/html";
import { Portal, render } from "solid-js/web";
import { SIZES, saveForm } from "../api.js";

function App() {
  const [isOpen, setOpen] = createSignal(false);
  const [saved, setSaved] = createSignal("");
  return html`
    <button onClick=${(event) => setOpen(event.isTrusted)}>New order</button>
    <${Show} when=${isOpen}><${Portal}>
      <form onSubmit=${(event) => saveForm(event).then(setSaved)}>
        <label>Recipient <input name="to" /></label>
        <label><input type="checkbox" name="gift" /> Gift wrap</label>
        <label>Size <select name="size">${SIZES.map(({ value, label }) => html`<option value=${value}>${label}</option>`)}</select></label>
        <button>Send</button>
      </form>
    <//><//>
    <p>${saved}</p>`;
}

render(App, document.getElementById("root"));
