"use client";

import { useActionState } from "react";
import { SIZES, save } from "../../../api.js";

export default function Order() {
  const [saved, send] = useActionState((_, form) => save({ ...Object.fromEntries(form), gift: form.has("gift") }), "");
  return (
    <form action={send}>
      <label>Recipient <input name="to" /></label>
      <label><input type="checkbox" name="gift" /> Gift wrap</label>
      <label>Size <select name="size">{SIZES.map(({ value, label }) => <option key={value} value={value}>{label}</option>)}</select></label>
      <button>Send</button>
      <p>{saved}</p>
    </form>
  );
}
