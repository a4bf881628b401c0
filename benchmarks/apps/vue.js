import { createApp, h, ref } from "vue";

function setup() {
  const rows = ref(Array.from({ length: window.ROWS }, (_, id) => ({ id, name: `Parcel ${id}` })));
  const name = ref("");
  function add() {
    rows.value.push({ id: rows.value.length, name: name.value });
    name.value = "";
  }
  const item = (row, index) =>
    h("li", { key: row.id, class: "row" }, [
      h("span", row.name),
      h("button", { onClick: () => rows.value.splice(index, 1) }, "Remove"),
    ]);
  return () =>
    h("main", [
      h("h1", "Parcels"),
      h("input", { id: "name", "aria-label": "Name", value: name.value, onInput: (e) => (name.value = e.target.value) }),
      h("button", { id: "add", onClick: add }, "Add"),
      h("p", `${rows.value.length} parcels`),
      h("ul", rows.value.map(item)),
    ]);
}

createApp({ setup }).mount("#root");
