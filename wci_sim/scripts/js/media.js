// What a script can ask of CSS and of the screen.

import { HEIGHT, WIDTH } from "./boxes.js";
import { nothing } from "./engine.js";
import { classOf } from "./interfaces.js";

export const CSS = {
  supports: () => false,
  escape: (text) =>
    `${text}`
      .replace(/[^\w\x80-\uffff\0-\x1f-]|^-$/g, "\\$&")
      .replace(/(?<=^-?)\d|[\x01-\x1f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `),
};

function matchesFeature(feature) {
  const [, bound, side, size, unit] = /(min|max)-(width|height)\s*:\s*([\d.]+)(r?em)?/.exec(feature) ?? [];
  if (!bound) return /^\W*(all|(only )?screen)\W*$|:\s*(light|no-preference|landscape|hover|fine)\b/.test(feature);
  const excess = (side === "width" ? WIDTH : HEIGHT) - +size * (unit ? 16 : 1);
  return bound === "min" ? excess >= 0 : excess <= 0;
}

export function matchMedia(media) {
  const matches = media.split(",").some((query) => query.split(/\band\b/).every(matchesFeature));
  return Object.assign(new (classOf("EventTarget"))(), {
    media,
    matches,
    addListener: nothing,
    removeListener: nothing,
  });
}
