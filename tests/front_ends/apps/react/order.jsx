import * as Dialog from "@radix-ui/react-dialog";
import * as Select from "@radix-ui/react-select";
import { Form, useActionData } from "react-router";
import { save } from "../api.js";

export async function action({ request }) {
  const data = await request.formData();
  return save({ to: data.get("to"), size: data.get("size"), gift: data.has("gift") });
}

export function Component() {
  const saved = useActionData();
  if (saved) return <p role="status">{saved}</p>;
  return (
    <Form method="post" id="order">
      <label>Recipient <input name="to" required /></label>
      <label><input type="checkbox" name="gift" /> Gift wrap</label>
      <Select.Root name="size" defaultValue="small">
        <Select.Trigger aria-label="Size"><Select.Value /></Select.Trigger>
        <Select.Portal>
          <Select.Content>
            <Select.Viewport>
              <Select.Item value="small"><Select.ItemText>Small</Select.ItemText></Select.Item>
              <Select.Item value="large"><Select.ItemText>Large</Select.ItemText></Select.Item>
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
      <Dialog.Root>
        <Dialog.Trigger>Review</Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay />
          <Dialog.Content>
            <Dialog.Title>Is all correct?</Dialog.Title>
            <Dialog.Description>It leaves at noon.</Dialog.Description>
            <button form="order">Send</button>
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
    </Form>
  );
}
