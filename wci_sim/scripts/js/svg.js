// What chart and drawing libraries measure in SVG. Nothing is drawn, so the user's units are the screen's everywhere.

import { rectangleOf, sizeOf } from "./boxes.js";
import { load } from "./engine.js";
import { define, extend } from "./globals.js";

const CHARACTER_WIDTH = 8;
const geometry = () => load("./geometry.js");
const matrix = (given) => new (geometry().DOMMatrix)(given);
const point = () => new (geometry().DOMPoint)();

function addAnimated(prototype, name, read) {
  define(prototype, name, {
    get() {
      const value = read(this.getAttribute(name) ?? "", this);
      return { baseVal: value, animVal: value };
    },
  });
}

const animatedText = (element, attribute) => ({
  get baseVal() {
    return element.getAttribute(attribute) ?? "";
  },
  set baseVal(text) {
    element.setAttribute(attribute, text);
  },
  get animVal() {
    return this.baseVal;
  },
});

export const additions = {
  SVGElement(prototype) {
    ["width", "height"].forEach((name, axis) =>
      addAnimated(prototype, name, (text, element) => ({ value: +text || (sizeOf(element)?.[axis] ?? 0) })),
    );
    addAnimated(prototype, "viewBox", (text) => new (geometry().DOMRect)(...(text.match(/[^\s,]+/g) ?? [])));
    addAnimated(prototype, "transform", (text) => {
      const items = text.trim() ? [{ matrix: matrix(text) }] : [];
      return { numberOfItems: items.length, getItem: (index) => items[index], consolidate: () => items[0] ?? null };
    });
    extend(prototype, {
      get className() {
        return animatedText(this, "class");
      },
      set className(_) {},
      get ownerSVGElement() {
        return this.parentElement?.closest("svg") ?? null;
      },
      getBBox() {
        return rectangleOf(sizeOf(this));
      },
      getCTM: () => matrix(),
      getScreenCTM: () => matrix(),
      getComputedTextLength() {
        return this.getSubStringLength(0, Infinity);
      },
      getSubStringLength(start, count) {
        return sizeOf(this) ? CHARACTER_WIDTH * this.textContent.slice(start, start + count).length : 0;
      },
      getNumberOfChars() {
        return this.textContent.length;
      },
      getTotalLength() {
        return this.getBBox().width;
      },
      getPointAtLength: (x) => Object.assign(point(), { x }),
      createSVGMatrix: () => matrix(),
      createSVGPoint: point,
      createSVGRect: () => rectangleOf(),
    });
  },
};
