import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { useInView } from "react-intersection-observer";

function App() {
  const [numbers, setNumbers] = useState([]);
  const [isLoading, setLoading] = useState(false);
  const { ref, inView } = useInView();
  useEffect(() => {
    if (!inView || isLoading || numbers.length === 120) return;
    setLoading(true);
    void fetch(`/?after=${numbers.length}`).then(() => {
      setNumbers([...numbers, ...Array.from({ length: 10 }, (_, index) => numbers.length + index + 1)]);
      setLoading(false);
    });
  }, [inView, isLoading, numbers]);
  return (
    <>
      <ul>{numbers.map((number) => <li key={number}>Parcel {number}.</li>)}</ul>
      <div ref={ref}>{isLoading && "Loading…"}</div>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
