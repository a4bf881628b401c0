from tests.scripts.helpers import logged


def test_ranges_count_as_javascript_does_and_follow_the_tree(visit):
    session = visit("""<p id=p>a😀bc<b>de</b></p><script>
        const range = new Range(), text = p.firstChild;
        range.setStart(text, 3);
        range.setEnd(p.lastChild.firstChild, 1);
        text.insertData(0, "😀");
        console.log(`${range}`, range.startOffset, range instanceof AbstractRange, range.comparePoint(text, 4));
        console.log(text.splitText(6).data, range.extractContents().lastChild.outerHTML, p.innerHTML);
        try { range.setStart(text, 99) } catch (error) { console.log(error.name) }
        console.log(range.createContextualFragment("<td>x").firstChild.nodeName)</script>""")
    assert logged(session) == ["bcd 5 true -1", "c <b>d</b> 😀a😀<b>e</b>", "IndexSizeError", "#text"]


def test_a_toolbar_works_on_what_the_keys_selected(visit):
    page = """<div id=text contenteditable>one two</div>
        <button id=bold onclick="document.execCommand('bold');
            console.log(document.queryCommandState('bold'))">B</button>
        <script>document.onselectionchange = () => { document.title = getSelection() }</script>"""
    session = visit(page, acts_as="person")
    assert session.press("text", "Control+Shift+ArrowRight")
    assert session.document.title == "one"
    assert session.click("bold")
    assert (session.document.get_element_by_id("text").inner_html, logged(session)) == ("<b>one</b> two", ["true"])


def test_the_clipboard_reaches_listeners(visit):
    page = """<input id=q><script>
        q.oncopy = (event) => { event.clipboardData.setData("text/plain", "tea"); event.preventDefault() };
        q.onpaste = ({ clipboardData: data }) => console.log(data.getData("text"), `${data.types}`)</script>"""
    session = visit(page, acts_as="person")
    assert session.press("q", "Control+c")
    assert session.press("q", "Control+v").state_change.after == {"value": "tea"}
    assert logged(session) == ["tea text/plain"]


def test_promise_jobs_run_between_a_persons_events(visit):
    page = """<button id=go>Go</button><script>
        go.onmousedown = () => Promise.resolve().then(() => console.log("job"));
        go.onclick = (event) => console.log(event.type, event.isTrusted, event.pointerType)</script>"""
    session = visit(page, acts_as="person")
    assert session.click("go")
    assert logged(session) == ["job", "click true mouse"]
