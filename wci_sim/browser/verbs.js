// What WCI's own script does for each verb, and the scrolling that needs no mouse.
// oxlint-disable-next-line no-unused-expressions -- Playwright calls it.
(element, [action, value]) => {
  const fire = (...types) => types.forEach((type) => element.dispatchEvent(new Event(type, { bubbles: true })));
  const scrolls = (each) =>
    each.scrollHeight > each.clientHeight && /auto|scroll/.test(getComputedStyle(each).overflowY);
  const verbs = {
    click: () => (element.click ? element.click() : element.dispatchEvent(new MouseEvent("click", { bubbles: true }))),
    focus: () => element.focus(),
    submit: () => HTMLFormElement.prototype.requestSubmit.call(element.form ?? element.closest("form")),
    navigate: () => location.assign(new URL(element.getAttribute("href") || value, document.baseURI)),
    check() {
      element.checked = value;
      fire("change");
    },
    select() {
      for (const option of element.options) option.selected = value.includes(option.value);
      fire("change");
    },
    fill() {
      element.value = value;
      fire("input", "change");
    },
    scroll() {
      let scroller = element;
      while (scroller && !scrolls(scroller)) scroller = scroller.parentElement;
      scroller ??= document.scrollingElement;
      const distance = ["top", "bottom"].includes(value) ? scroller.scrollHeight : scroller.clientHeight;
      scroller.scrollBy({ top: ["top", "up"].includes(value) ? -distance : distance, behavior: "instant" });
    },
  };
  verbs[action]();
};
