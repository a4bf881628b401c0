// React listens at its root alone, and marks an element only if that takes clicks. So that a view can offer the other
// gestures, an element whose first props ask for one gets an idle listener of a type that `gestures.py` knows.

import { nothing } from "./engine.js";
import { classOf } from "./interfaces.js";

const CONTAINER = "__reactContainer$";
const TYPES = { onDoubleClick: "dblclick", onContextMenu: "contextmenu", onDrop: "drop" };

export function watchProps(root) {
  const suffix = Object.keys(root).find((key) => key.startsWith(CONTAINER));
  if (!suffix) return;
  const key = `__reactProps$${suffix.slice(CONTAINER.length)}`;
  Object.defineProperty(classOf("Element").prototype, key, {
    configurable: true,
    set(props) {
      Object.defineProperty(this, key, { value: props, writable: true, enumerable: true, configurable: true });
      for (const name in TYPES) if (props?.[name]) this.addEventListener(`delegated:${TYPES[name]}`, nothing);
    },
  });
}
