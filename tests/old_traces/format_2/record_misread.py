"""How `misread*.jsonl` were made: `python record_misread.py`, with wci-sim 0.2 installed. Do not make them again."""

from pathlib import Path

from wci_sim import Session

PAGE = """<style>.was { text-decoration: line-through } .was::before { content: "Was " }
#menu { position: fixed; right: 0; transform: translateX(100%) }</style>
<p class=was>$18</p><input type=checkbox id=every title=All><input readonly role=combobox title=Day>
<a href=/?filter>Age</a><table><tr><th>Owner<th><a href=/?sort>Age</a><tr><td>Bob<td><input name=years></table>
<div role=grid><p role=row aria-rowindex=1><i role=cell>a</i><p role=row aria-rowindex=1><i role=cell>b</i></div>
<label for=c>Colour</label><select id=c hidden></select>
<span role=combobox><span id=shown role=textbox aria-readonly=true></span></span>
<ul><li><span tabindex=-1>Notes</span></ul><div class=prose></div><span class=knob tabindex=0></span>
<div style="height: 0; overflow: hidden"><button data-wci-id=ask onclick="menu.ariaModal = true">Ask</button></div>
<div id=menu role=dialog><button data-wci-id=empty onclick="this.append('!')">Empty</button></div>
<script>document.querySelector("ul").onkeydown = () => {};
every.indeterminate = true; document.querySelector(".prose").onclick = () => {};
document.querySelector(".knob").onkeydown = () => {}</script>"""
TRACES = {"misread": {"scripts": True}, "misread-and-annotated": {"scripts": True, "annotate": True}}

if __name__ == "__main__":
    for name, options in TRACES.items():
        with Session({"/": PAGE}, **options) as session:
            session.open()
            assert session.click("ask")
            assert session.click("empty")
            session.trace.save(Path(__file__).with_name(f"{name}.jsonl"))
