// The page's nodes in tree order, and for each a record that snapshot.py reads.
// oxlint-disable-next-line no-unused-expressions -- Playwright calls it.
(properties) => {
  const { listeners, shadows } = globalThis[Symbol.for("wci-sim")] ?? {};
  const EVENTS =
    `click contextmenu dblclick dragover dragstart drop keydown keyup mousedown mouseenter mouseover mouseup
    pointerdown pointerup scroll wheel`.split(/\s+/);
  const declarations = (style, names) => names.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";");

  // What layout has decided, in declarations that need none.
  function placing(element, style) {
    const clips = /hidden|clip/.test(style.overflow);
    if (!clips && style.position !== "fixed") return "";
    const { width, height, left, right, top, bottom } = element.getBoundingClientRect();
    if (clips && !(width && height) && !style.display.match(/^(inline|contents)$/)) return ";overflow:hidden;height:0";
    const isOff = width && height && (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight);
    return style.position === "fixed" && isOff ? ";left:-9999px;width:1px" : "";
  }

  function describe(element) {
    const style = getComputedStyle(element);
    const generated = ["before", "after"]
      .map((name) => [name, getComputedStyle(element, `::${name}`)])
      .filter(([, its]) => its.content !== "none")
      .map(([name, its]) => `::${name}{${declarations(its, ["content", "display", "visibility", "position"])}}`);
    const handlers = EVENTS.filter((type) => element[`on${type}`]);
    return {
      tag: element.localName,
      namespace: element.namespaceURI,
      attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
      style: declarations(style, properties) + placing(element, style),
      generated,
      listeners: [...handlers, ...(listeners?.get(element) ?? [])],
      is_modal: element.matches("dialog:modal"),
    };
  }

  const nodes = [];
  const records = [];
  const pending = [[document.documentElement, -1]];
  while (pending.length) {
    const [node, parent] = pending.pop();
    const index = nodes.push(node) - 1;
    const isElement = node instanceof Element;
    if (isElement) records.push({ parent, ...describe(node) });
    else if (node instanceof ShadowRoot) records.push({ parent, tag: "#shadow" });
    else records.push({ parent, tag: node.nodeName, text: (node.nodeValue ?? "").toWellFormed() });
    if (isElement && ["script", "style", "noscript"].includes(node.localName)) continue;
    const shadow = isElement && (node.shadowRoot ?? shadows?.get(node));
    for (const child of [...(shadow ? [shadow] : []), ...node.childNodes].reverse()) pending.push([child, index]);
  }
  return { nodes, records: JSON.stringify(records) };
};
