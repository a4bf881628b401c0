// Finding the wrappers that no script can reach any more, so that Python can let go of what they stand for.

import { wrappers } from "./channel.js";
import { NativeWeakRef } from "./determinism.js";
import { collectGarbage } from "./engine.js";
import { host } from "./interfaces.js";

const GROUP = Symbol("group");

/** The nodes of one tree lead to each other, so they live or die together. */
function weaken(handles) {
  const group = handles.map((handle) => wrappers.get(handle));
  for (const wrapper of group) wrapper[GROUP] = group;
  for (const handle of handles) wrappers.delete(handle);
  return new NativeWeakRef(group);
}

export function* sweep(groups) {
  const references = groups.map(weaken);
  yield; // A weak reference holds on until the promise jobs have run.
  collectGarbage();
  const dead = [];
  references.forEach((reference, index) => {
    const group = reference.deref();
    if (!group) return dead.push(index);
    group.forEach((wrapper, at) => {
      wrapper[GROUP] = null;
      wrappers.set(groups[index][at], wrapper);
    });
  });
  host.tree.foundDead(dead);
}
