import Sortable from "sortablejs";

const items = (...names) => names.map((name) => `<li>${name}</li>`).join("");
document.getElementById("root").innerHTML = `
  <section aria-label="Waiting"><ul>${items("Lamp", "Rake", "Vase", "Wool")}</ul></section>
  <section aria-label="Packed"><ul>${items("Bell")}</ul></section>
  <section aria-label="Sent"><ul></ul></section><output></output>`;
const lists = [...document.querySelectorAll("ul")];
const order = () => lists.map((list) => [...list.children].map((item) => item.textContent).join(" ")).join("/");
const onEnd = () => (document.querySelector("output").value = `Order: ${order()}.`);
for (const list of lists) Sortable.create(list, { group: "parcels", animation: 150, onEnd });
