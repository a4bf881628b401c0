import { createRoot } from "react-dom/client";
import { List } from "react-window";

const Row = ({ index, style }) => <div style={style}>Parcel {index + 1}.</div>;

createRoot(document.getElementById("root")).render(
  <List rowComponent={Row} rowCount={120} rowHeight={30} rowProps={{}} style={{ height: 300 }} />,
);
