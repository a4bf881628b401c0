import { EditorView, basicSetup } from "codemirror";

new EditorView({
  doc: Array.from({ length: 120 }, (_, index) => `Parcel ${index + 1}.`).join("\n"),
  extensions: [basicSetup, EditorView.theme({ "&": { height: "300px" }, ".cm-scroller": { overflow: "auto" } })],
  parent: document.getElementById("root"),
});
