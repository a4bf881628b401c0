// The elements that have a constructor of another name.

import { window } from "./globals.js";
import { classOf } from "./interfaces.js";

export function Option(text = "", value, defaultSelected = false, selected = false) {
  const option = Object.assign(window.document.createElement("option"), { text }, value === undefined ? {} : { value });
  return Object.assign(option, { defaultSelected, selected });
}
Option.prototype = classOf("HTMLOptionElement").prototype;

export function Image(width, height) {
  return Object.assign(window.document.createElement("img"), width && { width }, height && { height });
}
Image.prototype = classOf("HTMLImageElement").prototype;

export function Audio(src) {
  return Object.assign(window.document.createElement("audio"), src === undefined ? {} : { src });
}
Audio.prototype = classOf("HTMLAudioElement").prototype;
