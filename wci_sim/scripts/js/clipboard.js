// The tab's clipboard, as `navigator.clipboard` gives it. It holds only text.

import { Blob } from "./files.js";
import { host } from "./interfaces.js";

export class ClipboardItem {
  #data;
  constructor(data) {
    this.#data = { ...data };
  }
  static supports(type) {
    return type === "text/plain" || type === "text/html";
  }
  get types() {
    return Object.keys(this.#data);
  }
  async getType(type) {
    return new Blob([await this.#data[type]], { type });
  }
}

export function put(texts) {
  const clipboard = host.tree.clipboard();
  clipboard.clearData();
  for (const [type, text] of texts) clipboard.setData(type, text);
}

export function read() {
  const clipboard = host.tree.clipboard();
  return [new ClipboardItem(Object.fromEntries(clipboard.types.map((type) => [type, clipboard.getData(type)])))];
}

export async function write([item]) {
  const textOf = async (type) => [type, await (await item.getType(type)).text()];
  put(await Promise.all(item.types.filter(ClipboardItem.supports).map(textOf)));
}
