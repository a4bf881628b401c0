// What a script can ask of CSS and of the screen.

import { classOf, host } from "./interfaces.js";
import { addHandlers } from "./listeners.js";

const EventTarget = classOf("EventTarget");

export const CSS = {
  supports: (name, ...rest) =>
    rest.length ? host.sheets.supportsValue(`${name}`, `${rest[0]}`) : host.sheets.supports(`${name}`),
  escape: (text) =>
    `${text}`
      .replace(/[^\w\x80-\uffff\0-\x1f-]|^-$/g, "\\$&")
      .replace(/(?<=^-?)\d|[\x01-\x1f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `),
};

/** The screen never changes, so no listener is ever called. */
export class MediaQueryList extends EventTarget {
  #media;
  #matches;
  constructor(media) {
    super();
    this.#media = `${media}`.trim();
    this.#matches = host.sheets.matchesMedia(this.#media);
  }
  get media() {
    return this.#media;
  }
  get matches() {
    return this.#matches;
  }
  addListener() {}
  removeListener() {}
}
addHandlers(MediaQueryList.prototype, ["change"]);

export const matchMedia = (media) => new MediaQueryList(media);

const [width, height] = host.sheets.viewport();
export const viewport = { width, height };

export const screen = {
  ...viewport,
  availWidth: width,
  availHeight: height,
  colorDepth: 24,
  pixelDepth: 24,
  orientation: Object.assign(new EventTarget(), {
    type: `${width < height ? "portrait" : "landscape"}-primary`,
    angle: 0,
  }),
};

export const visualViewport = Object.assign(new EventTarget(), viewport, {
  scale: 1,
  offsetLeft: 0,
  offsetTop: 0,
  pageLeft: 0,
  pageTop: 0,
});
