// Sizes and positions. There is no layout.

import { nothing } from "./engine.js";
import { addConstants, extend } from "./globals.js";

export const WIDTH = 1280;
export const HEIGHT = 720;
export const emptyRectangle = () => ({ x: 0, y: 0, top: 0, right: 0, bottom: 0, left: 0, width: 0, height: 0 });

export const additions = {
  Box(prototype) {
    addConstants(prototype, "clientHeight clientLeft clientTop clientWidth", 0);
    addConstants(prototype, "scrollHeight scrollLeft scrollTop scrollWidth", 0);
    for (const name of ["scroll", "scrollBy", "scrollIntoView", "scrollTo"]) extend(prototype, { [name]: nothing });
    extend(prototype, { getBoundingClientRect: emptyRectangle, getClientRects: () => [] });
  },
  Offsets(prototype) {
    addConstants(prototype, "offsetHeight offsetLeft offsetTop offsetWidth", 0);
    addConstants(prototype, "offsetParent", null);
  },
};
