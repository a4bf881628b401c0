export const booking = $state({ from: "", to: "", train: null, name: "", email: "", isFlexible: false });

export async function api(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/trains/${path}`, options);
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return response.json();
}
