"""Typing, the clipboard, the other clicks, dragging and scrolling, on pages whose scripts react to them."""

import re

import pytest

from wci_sim import Session, replay


@pytest.fixture
def visit():
    sessions = []

    def visit(markup, **files):
        site = {"/": f"<!doctype html>{markup}", **{f"/{name}": text for name, text in files.items()}}
        sessions.append(session := Session(site, annotate=True, scripts=True))
        session.open()
        session.wait(1)
        session.site_for_replay = site
        return session

    yield visit
    for session in sessions:
        assert session.scripts.errors == []
        session.close()


def values(session):
    return [field.value for field in session.document.query_selector_all("input")]


def handle(session, pattern):
    outline = session.distil_outline()
    found = re.search(pattern.replace("@", r"\]\((@\d+)"), outline)
    assert found, outline
    return found[1]


@pytest.mark.parametrize(
    ("handler", "typed", "held"),
    [
        (r'onkeydown="/\d/.test(event.key) || event.preventDefault()"', "12ab3", "123"),
        ('onkeypress="/[0-9a-f]/.test(event.key) || event.preventDefault()"', "beefsteak", "beefea"),
        ("onkeydown=\"event.key == '.' && value.includes('.') && event.preventDefault()\"", "1.2.3", "1.23"),
        ("onbeforeinput=\"event.data == ' ' && event.preventDefault()\"", "a b c", "abc"),
        (r'oninput="/^\d*$/.test(value) ? (this.good = value) : (value = this.good)"', "12ab3", "123"),
    ],
)
def test_a_filter_sees_what_it_would_key_by_key(visit, handler, typed, held):
    session = visit(f"<input id=q {handler}>")
    assert session.fill("q", typed).state_change.after["value"] == held


@pytest.mark.parametrize(("refused", "typed", "held"), [(r"\d", "Tom 3 Lee", "Tom  Lee"), (r"\D", "12 ab3", "123")])
def test_a_filter_at_the_top_of_the_page_is_heeded_too(visit, refused, typed, held):
    session = visit(f"<input id=q><script>document.onkeydown = ({{ key }}) => !/{refused}/.test(key)</script>")
    assert session.fill("q", typed).state_change.after["value"] == held


@pytest.mark.parametrize(
    ("length", "typed", "held"),
    [
        ("maxlength=2", "AB12CD", ["AB", "12", "CD"]),
        ("", "481902", ["48", "19", "02"]),
        ("", "ABCDEF", ["AB", "CD", "EF"]),
    ],
)
def test_typing_follows_the_focus_from_box_to_box(visit, length, typed, held):
    box = f'{length} oninput="value.length == 2 && nextElementSibling?.focus()">'
    session = visit(f"<p><input id=q {box}<input {box}<input {box}</p>")
    assert session.fill("q", typed)
    assert values(session) == held


@pytest.mark.parametrize("event", ["onfocus", "onkeydown"])
def test_a_box_that_hands_the_focus_on_hands_the_text_on(visit, event):
    session = visit(f'<input id=q {event}="real.hidden = false; real.focus()"><input id=real hidden>')
    assert session.fill("q", "red lamp 12").state_change.after["value"] == ""
    assert values(session) == ["", "red lamp 12"]


def test_a_long_mixed_value_takes_few_keys(visit):
    session = visit('<textarea id=q oninput="window.count = -~window.count"></textarea>')
    assert session.fill("q", text := "Lamp 12, red.\n" * 5000).state_change.after["value"] == text
    assert session.evaluate("count") < 20


@pytest.mark.parametrize(
    ("control", "action", "value", "undo"),
    [
        ("<input type=checkbox id=q>", "check", True, "q.checked = false"),
        ("<input id=q>", "fill", "a", "q.value = ''"),
        ("<select id=q><option>a<option>b</select>", "select", "b", "q.value = 'a'"),
    ],
)
def test_what_is_undone_a_frame_later_is_no_success(visit, control, action, value, undo):
    session = visit(f"{control}<script>q.oninput = () => requestAnimationFrame(() => {undo})</script>")
    assert session.dispatch({"nodeId": "q", "action": action, "value": value}).error.code == "VALIDATION_FAILED"


@pytest.mark.parametrize(
    "copy",
    [
        "navigator.clipboard.writeText('FERN')",
        "navigator.clipboard.write([new ClipboardItem({'text/plain': new Blob(['FERN'])})])",
        "getSelection().selectAllChildren(code); document.execCommand('copy')",
        "document.oncopy = (e) => (e.clipboardData.setData('text', 'FERN'), false); document.execCommand('copy')",
    ],
)
def test_what_a_button_copied_is_pasted_on_another_page(visit, copy):
    session = visit(f'<b id=code>FERN</b><button id=b onclick="{copy}">Copy</button>', other="<input id=q>")
    assert session.click("b")
    session.open("/other")
    assert session.press("q", "Control+v").state_change.after["value"] == "FERN"
    assert session.evaluate("navigator.clipboard.readText()") == "FERN"


def test_each_element_is_offered_with_what_it_listens_for(visit):
    session = visit("""<p ondblclick=0>Name</p><p oncontextmenu=0>File</p><p draggable=true>Card</p>
        <button ondblclick=0 draggable=true>Both</button><div ondrop=0>Bin</div>
        <p style=cursor:grab onmousedown=0>Grip""")
    assert re.findall(r"\[(\w+)\]\(@\d+ (.*?)\)", session.distil_outline()) == [
        ("Name", "double_click"),
        ("File", "right_click"),
        ("Card", "drag"),
        ("Both", "click, drag, double_click"),
        ("area", "takes drops"),
        ("Grip", "drag"),
    ]


def test_a_card_that_can_be_dragged_leaves_the_id_of_its_link_alone(visit):
    card = "<h2>Jobs</h2><div {} ondragstart=0><a href=/shed>Shed</a></div>"
    plain, dragged = ({node.id for node in visit(card.format(each)).distil().nodes} for each in ("", "draggable=true"))
    assert plain < dragged


BOARD = """<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'job 12')">Shed</p>
    <div id=done ondragover="return false" ondrop="textContent = event.dataTransfer.getData('text')">Done</div>
    <button id=other>Other</button><button id=gone hidden>Gone</button>"""


def test_a_drag_carries_its_data_and_replays_by_ids(visit, tmp_path):
    session = visit(BOARD)
    assert session.drag(handle(session, "Shed@"), handle(session, "area@")).value == "done"
    assert "job 12" in session.distil_outline()
    session.trace.save(path := tmp_path / "trace.jsonl")
    assert '"action": "drag", "value": "done"' in path.read_text()
    replay(path, session.site_for_replay)


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ("other", "VALIDATION_FAILED"),
        ("card", "VALIDATION_FAILED"),
        (None, "VALIDATION_FAILED"),
        ("x", "NODE_NOT_FOUND"),
    ],
)
def test_a_drop_that_nothing_takes_is_no_success(visit, target, code):
    assert visit(BOARD).drag("card", target).error.code == code


def test_what_cannot_be_dragged_is_not_reported_as_dragged(visit):
    assert visit(BOARD).drag("other", "done").error.code == "VALIDATION_FAILED"


@pytest.mark.parametrize(
    ("on_release", "has_moved"),
    [
        ("", False),
        ("told.textContent = 'Cancelled'", False),
        ("list.innerHTML = list.innerHTML", False),
        ("b.after(a)", True),
        ("a.style.top = '20px'", True),
        ("place.value = 2", True),
        ("fetch('/')", True),
    ],
)
def test_a_drag_that_the_page_begins_and_then_undoes_fails(visit, on_release, has_moved):
    session = visit(f"""<ul id=list><li id=a style="cursor: grab">A<li id=b style="cursor: grab">B</ul>
        <input id=place><p id=told aria-live=assertive></p><script>list.onpointerdown = () => a.classList.add("lifted");
        onpointerup = () => {{ a.classList.remove("lifted"); {on_release} }}</script>""")
    assert session.drag("a", "b").success == has_moved


@pytest.mark.parametrize(("drawing", "is_taken"), [("", False), ("<canvas></canvas>", True)])
def test_a_drag_that_changes_nothing_can_only_have_been_drawn(visit, drawing, is_taken):
    session = visit(f"""<p id=a style="cursor: grab" onpointerdown=0>A<p id=b style="cursor: grab">B</p>{drawing}""")
    assert session.drag("a", "b").success == is_taken


def test_the_policy_covers_both_ends_of_a_drag_and_the_other_clicks(visit):
    session = visit(BOARD.replace("id=done", "id=done data-wci-scope=vault"), **{"wci.txt": "Deny-Scope: vault"})
    results = [session.drag("card", "done"), session.double_click("done"), session.right_click("done")]
    assert [result.error.code for result in results] == ["SCOPE_DENIED"] * 3
    assert "job 12" not in session.distil_outline()


def test_a_windowed_list_says_that_more_follows_until_its_end(visit):
    session = visit("""<div id=box style="max-height: 100px; overflow-y: auto">
        <div id=rail style=height:300px></div></div>
        <script>(box.onscroll = () =>
          (rail.textContent = `From ${box.scrollTop} of ${box.scrollHeight}`))()</script>""")
    seen = []
    for direction in ("down", "down", "down", "up", "top", "bottom"):
        has_moved = session.scroll("box", direction).state_change.after["scrolled"]
        outline = session.distil_outline()
        seen.append((int(re.search(r"From (\d+) of 300", outline)[1]), "more may follow" in outline, has_moved))
    assert seen == [
        (100, True, True),
        (200, False, True),
        (200, False, False),
        (100, True, True),
        (0, True, True),
        (200, False, True),
    ]
    assert session.scroll("box", "left").error.code == "VALIDATION_FAILED"


FEEDS = {
    "one marker": "new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(edge)",
    "a marker watched anew": """const o = new IntersectionObserver(([e]) => {
        if (e.isIntersecting) o.disconnect(), more(), o.observe(edge) }); o.observe(edge)""",
    "the last item": """const o = new IntersectionObserver(([e]) => {
        if (e.isIntersecting) o.disconnect(), more(), o.observe(feed.lastChild) });
        more(); o.observe(feed.lastChild)""",
    "a flag that is polled": """let seen; new IntersectionObserver(([e]) => (seen = e.isIntersecting)).observe(edge);
        setInterval(() => seen && more(), 30)""",
    "the page's offset": """more(); onscroll = () => scrollY + innerHeight >= document.body.offsetHeight && more()""",
}


@pytest.mark.parametrize("feed", FEEDS.values(), ids=FEEDS)
def test_a_feed_brings_one_batch_for_each_scroll(visit, feed):
    session = visit(f"""<div id=feed></div><div id=edge></div><script>var batches = 0;
        const more = () => batches < 5 &&
          feed.insertAdjacentHTML("beforeend", `<p>Post of batch ${{++batches}}</p>`.repeat(3));
        {feed}</script>""")
    at_rest = session.evaluate("batches")
    assert at_rest in (1, 2)
    for count in (*range(at_rest + 1, 6), 5):
        assert session.scroll(handle(session, "page@ scroll, more may follow"))
        session.wait(1)
        assert session.evaluate("batches") == count
    assert "more may follow" not in session.distil_outline()
    with session.fork() as fork:
        assert "more may follow" not in fork.distil_outline()


def test_what_is_revealed_as_it_comes_into_view_is_all_shown(visit):
    session = visit("""<p>Later</p><p>Later</p><p>Later</p><script>const o = new IntersectionObserver((all) =>
        all.forEach((e) => e.isIntersecting && (e.target.innerHTML = "<b>Here</b>")));
        document.querySelectorAll("p").forEach((p) => o.observe(p))</script>""")
    assert session.distil_outline().count("Here") == 3
    assert "more may" not in session.distil_outline()


@pytest.mark.parametrize(
    "removal",
    [
        "field.remove()",
        "box.remove()",
        "document.body.append(field)",
        "box.innerHTML = ''",
        "box.outerHTML = ''",
        "box.textContent = 'Done'",
        "field.replaceWith('Done')",
    ],
)
def test_a_focused_field_is_left_just_before_it_is_removed(visit, removal):
    session = visit("""<div id=box><input id=field></div><script>log = []
        for (const type of ["change", "blur", "focusout"])
          addEventListener(type, ({ target }) => log.push(`${type} ${target.isConnected}`), true)</script>""")
    assert session.locator("#field").fill("Tea")
    log = session.evaluate(f"{removal}; [...log, 'removed']")
    assert log == ["change true", "blur true", "focusout true", "removed"]


def test_a_field_that_its_blur_removes_cannot_be_removed_again(visit):
    session = visit("<input id=field onblur='this.remove()'>")
    assert session.evaluate("field.focus(); try { field.remove() } catch (error) { error.name }") == "NotFoundError"


def test_a_field_that_its_blur_focuses_again_keeps_the_focus_through_a_move(visit):
    session = visit("<input id=field onblur='this.focus()'><p></p>")
    assert session.evaluate("field.focus(); document.body.append(field); document.activeElement.id") == "field"


def test_a_field_that_its_blur_moves_cannot_be_moved_again(visit):
    session = visit("<input id=field onblur='box.append(this)'><p id=box></p>")
    code = "field.focus(); try { document.body.append(field) } catch (error) { error.name }"
    assert session.evaluate(code) == "NotFoundError"


def test_a_label_passes_on_one_click_at_a_time(visit):
    session = visit("""<label id=label for=box>Tea</label>
        <input id=box type=checkbox onfocus="label.dispatchEvent(new MouseEvent('click'))">""")
    assert session.evaluate("label.click(); box.checked") is True
