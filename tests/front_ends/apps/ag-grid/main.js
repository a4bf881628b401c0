import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";

ModuleRegistry.registerModules([AllCommunityModule]);
const root = document.getElementById("root");
root.innerHTML = '<div style="height: 400px"></div><output></output>';
createGrid(root.firstChild, {
  columnDefs: [{ field: "name" }, { field: "town", editable: true }],
  rowData: Array.from({ length: 120 }, (_, index) => ({ name: `Parcel ${index + 1}.`, town: `Town ${index + 1}` })),
  onCellValueChanged: ({ data }) => (root.lastChild.value = `${data.name} Now to ${data.town}`),
});
