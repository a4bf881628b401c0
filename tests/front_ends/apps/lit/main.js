import { css, html, LitElement } from "lit";
import { save } from "../api.js";

class TextField extends LitElement {
  static formAssociated = true;
  static shadowRootOptions = { mode: "open", delegatesFocus: true };
  #internals = this.attachInternals();

  firstUpdated() {
    this.#take(this.renderRoot.querySelector("input"));
  }

  #take(input) {
    this.#internals.setFormValue(input.value);
    this.#internals.setValidity(input.validity, input.validationMessage, input);
  }

  render() {
    return html`<label><slot></slot> <input required @input=${(event) => this.#take(event.target)}></label>`;
  }
}

class FoldedPanel extends LitElement {
  static properties = { open: { type: Boolean, reflect: true } };
  static styles = css`:host(:not([open])) div { display: none; }`;

  render() {
    return html`<button @click=${() => (this.open = !this.open)}><slot name="title"></slot></button><div><slot></slot></div>`;
  }
}

class OrderForm extends LitElement {
  static properties = { saved: { state: true } };

  async send(event) {
    event.preventDefault();
    const data = new FormData(event.target);
    this.saved = await save({ to: data.get("to"), size: data.get("size"), gift: data.has("gift") });
  }

  render() {
    return html`
      <folded-panel>
        <b slot="title">New order</b>
        <form @submit=${this.send}>
          <text-field name="to">Recipient</text-field>
          <label><input type="checkbox" name="gift"> Gift wrap</label>
          <label>Size <select name="size">${["Small", "Large"].map((size) => html`<option value=${size.toLowerCase()}>${size}</option>`)}</select></label>
          <button>Send</button>
        </form>
      </folded-panel>
      <p role="status">${this.saved}</p>`;
  }
}

customElements.define("order-form", OrderForm);
customElements.define("text-field", TextField);
customElements.define("folded-panel", FoldedPanel);
