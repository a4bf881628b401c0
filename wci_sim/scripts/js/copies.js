// Copies that need no round trip. Many frameworks make all their nodes by cloning templates.

import { copyOfAttributes } from "./known-attributes.js";
import { RECORD } from "./records.js";
import { insert, isHost, knownText, localNode, plainKindLike, step } from "./tree.js";

const MOST_NODES = 256;

/** A local copy, or null unless the nodes are few and plain. */
export function localCopy(root, isDeep) {
  let room = MOST_NODES;
  function copyOf(node) {
    const kind = room-- > 0 && !isHost(node) && plainKindLike(node[RECORD].kind);
    if (!kind) return null;
    if (kind[1] === 3 || kind[1] === 8) return knownText(node) === null ? null : localNode(kind, knownText(node));
    const copy = localNode(kind);
    if (kind[1] === 1 && !(copy[RECORD].attributes = copyOfAttributes(node))) return null;
    for (let child = isDeep && step(node, null, true); child; child = step(node, child, true)) {
      if (!insert(copy, copyOf(child), null)) return null;
    }
    return copy;
  }
  return copyOf(root);
}
