import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { createRoot } from "react-dom/client";

function App() {
  const box = useRef();
  const rows = useVirtualizer({ count: 120, getScrollElement: () => box.current, estimateSize: () => 45 });
  return (
    <div ref={box} style={{ height: 400, overflow: "auto" }}>
      <div style={{ height: rows.getTotalSize(), position: "relative" }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <div key={index} data-index={index} ref={rows.measureElement} style={{ position: "absolute", transform: `translateY(${start}px)` }}>
            Parcel {index + 1}.
          </div>
        ))}
      </div>
    </div>
  );
}

createRoot(document.getElementById("root")).render(<App />);
