// React listens at its root alone, and marks an element only if that takes clicks. So that a view can offer the other
// gestures, an element whose first props ask for one gets an idle listener of a type that `gestures.py` knows.

import { nothing } from "./engine.js";
import { classOf } from "./interfaces.js";

const CONTAINER = "__reactContainer$";

function gesturesIn(props, element) {
  const isPlain =
    (props.onMouseDown || props.onMouseEnter) && !props.onClick && /^(DIV|LI|SPAN|svg)$/.test(element.tagName);
  return [
    props.onDoubleClick && "dblclick",
    // A button with a ripple listens for all that may interrupt a press.
    props.onContextMenu && (props.onDrop || !props.onDragLeave) && "contextmenu",
    props.onDrop && "drop",
    isPlain && (props.onMouseDown ? "mousedown" : "mouseenter"),
  ];
}

export function watchProps(root) {
  const suffix = Object.keys(root).find((key) => key.startsWith(CONTAINER));
  if (!suffix) return;
  const key = `__reactProps$${suffix.slice(CONTAINER.length)}`;
  Object.defineProperty(classOf("Element").prototype, key, {
    configurable: true,
    set(props) {
      Object.defineProperty(this, key, { value: props, writable: true, enumerable: true, configurable: true });
      for (const type of gesturesIn(props ?? {}, this)) if (type) this.addEventListener(`delegated:${type}`, nothing);
    },
  });
}
