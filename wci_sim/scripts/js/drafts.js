// Plain nodes that a script is still putting together. Python makes them all at once, when it first has to know of one.

/** What Python will be told of a node, while it is a draft. */
export const DRAFT = Symbol("draft");

let drafts = [];

/** `content` is an element's attributes, or the data of a text node or a comment. */
export function addDraft(node, handle, name, content) {
  node[DRAFT] = { handle, name, content, text: "", children: [], isChild: false };
  drafts[drafts.length] = node;
}

/** Append one draft to another, if that is all there is to do. */
export function appendDraft(parent, node) {
  const [holder, draft] = [parent[DRAFT], node[DRAFT]];
  if (!holder || !draft || holder.text || draft.isChild || draft.name === "#document-fragment") return false;
  draft.isChild = true;
  holder.children[holder.children.length] = draft;
  return true;
}

export function setDraftText(parent, text) {
  if (!parent[DRAFT] || parent[DRAFT].children.length) return false;
  parent[DRAFT].text = text;
  return true;
}

/** A row for each draft, children first. They are drafts no longer. */
export function takeDrafts() {
  const ordered = [];
  for (const node of drafts) {
    if (!node[DRAFT].isChild) ordered.push(node[DRAFT]);
    node[DRAFT] = null;
  }
  drafts = [];
  const rows = [];
  for (const { handle, name, content, text, children } of ordered) {
    rows.push([handle, name, content, text, children.map((child) => (ordered.push(child), child.handle))]);
  }
  return rows.reverse();
}
