// Animations are finished at once, as in a session. This makes their last event wait for its time on the session's clock.
for (const type of ["animationend", "transitionend"]) {
  const holdBack = (event) => {
    if (!event.isTrusted) return;
    const [target] = event.composedPath();
    event.stopImmediatePropagation();
    setTimeout(() => target.dispatchEvent(new event.constructor(type, event)), 1000 * event.elapsedTime);
  };
  addEventListener(type, holdBack, true);
}
