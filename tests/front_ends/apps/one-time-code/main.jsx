import { OTPInput } from "input-otp";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import Boxes from "react-otp-input";

function App() {
  const [inBoxes, setInBoxes] = useState("");
  const [inOne, setInOne] = useState("");
  return (
    <>
      <Boxes value={inBoxes} onChange={setInBoxes} numInputs={6} inputType="tel" renderInput={(box) => <input {...box} />} />
      <OTPInput aria-label="Backup code" maxLength={6} pattern="^\d+$" onComplete={setInOne} render={() => null} />
      <p>{[inBoxes, inOne].filter((code) => code === "481902").length} accepted</p>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
