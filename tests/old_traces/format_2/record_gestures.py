"""Writes without-gestures.jsonl. Run it with wci-sim 0.2, whose person could not scroll and typed with one key."""

from pathlib import Path

from wci_sim import Session

PAGE = """<!doctype html><h1>{title}</h1><input aria-label=Count onkeydown="return /\\d/.test(event.key)">
<input type=checkbox aria-label=Gift onchange="requestAnimationFrame(() => (this.checked = false))">
<button ondblclick=0 onclick="board.hidden = false">Board</button>
<div id=board hidden><div draggable=true ondragstart=0><a href=/shed>Shed</a></div><p ondrop=0>Bin</p></div>
<div id=feed></div><div id=edge></div><script>const watcher = new IntersectionObserver(([entry]) => {{
  watcher.disconnect();
  if (!entry.isIntersecting || feed.children.length == 4) return;
  feed.innerHTML += "<p>Post</p>";
  watcher.observe(edge);
}});
watcher.observe(edge); onscroll = () => 0</script>"""

if __name__ == "__main__":
    with Session({"/": PAGE.format(title="Jobs")}, annotate=True, scripts=True) as session:
        session.open()
        session.wait(1)
        assert session.fill("count-field", "12ab")
        assert session.check("gift-checkbox")
        assert session.click("board-button")
        assert session.hover("shed-link")
        session.wait(1)
        session.trace.save(Path(__file__).with_name("without-gestures.jsonl"))
