/** Sends an order, and gives the sentence that the page shows for it. */
export async function save(order) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch("/orders", { method: "POST", headers, body: JSON.stringify(order) });
  return `Order ${(await response.json()).number} is saved`;
}

export const SIZES = [{ value: "small", label: "Small" }, { value: "large", label: "Large" }];

export function saveForm(event) {
  event.preventDefault();
  const entries = Object.fromEntries(new FormData(event.target));
  return save({ ...entries, gift: "gift" in entries });
}
