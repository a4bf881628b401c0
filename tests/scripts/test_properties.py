"""Forks and caches are invisible on a page whose scripts keep changing it."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scripts.helpers import logged
from tests.strategies import snapshot
from wci_sim import Session, WciDistiller, parse_html
from wci_sim.annotator import Annotator
from wci_sim.scripts import engine

PAGE = """<!doctype html><style>.off { display: none }</style>
<label>Name <input id=word></label><ul id=list><li>first</ul><p id=said></p>
<button id=add>Add</button><button id=shuffle>Shuffle</button><button id=hide>Hide</button>
<button id=drop>Drop</button><button id=later>Later</button><button id=ask>Ask</button><a id=away href=/next>Away</a>
<script>
    const dropped = [], any = () => list.children[Math.floor(Math.random() * list.children.length)] ?? said;
    add.onclick = () => {
        const item = document.createElement("li"), button = item.appendChild(document.createElement("button"));
        button.textContent = `Remove ${word.value}`;
        button.onclick = () => item.remove();
        list.insertBefore(item, list.firstChild);
    };
    shuffle.onclick = () => list.append(dropped.pop() ?? any());
    hide.onclick = () => any().classList.toggle("off");
    drop.onclick = () => list.firstChild && dropped.push(list.removeChild(list.firstChild));
    later.onclick = () => setTimeout(() => add.click(), 700);
    ask.onclick = async () => (said.title = localStorage.asked += (await fetch("/next")).status);
    word.oninput = () => (said.textContent = `${word.value} ${performance.now()}`);
    new MutationObserver((all) => console.log(all.length, list.innerText)).observe(list, { childList: true });
</script>"""
STEPS = st.lists(
    st.sampled_from(["add", "add", "shuffle", "hide", "drop", "later", "ask", "fill", "wait", "away and back"]),
    max_size=8,
)


def start(acts_as):
    session = Session({"/": PAGE, "/next": "<p>next"}, scripts=True, annotate=True, acts_as=acts_as)
    session.open("/")
    return session


def play(session, steps):
    for number, step in enumerate(steps):
        if step == "fill":
            assert session.fill("word", f"word {number}")
        elif step == "wait":
            session.wait(0.5)
        elif step == "away and back":
            assert session.click("away")
            session.back()
        else:
            assert session.click(step)
        session.distil_outline()
    assert session.scripts.errors == []
    return session.distil_outline(), snapshot(session.document), logged(session), session.requests


@settings(max_examples=25)
@given(STEPS, STEPS, STEPS, st.sampled_from(["person", "bridge"]), st.booleans())
def test_a_fork_goes_on_as_the_original_would_and_leaves_it_alone(earlier, later, other, acts_as, is_fork_first):
    unforked, original = start(acts_as), start(acts_as)
    before = play(original, earlier)
    assert play(unforked, earlier) == before
    fork = original.fork().fork()
    play(original.fork(), other)
    assert play(original, []) == before
    expected = play(unforked, later)
    for each in (fork, original) if is_fork_first else (original, fork):
        assert play(each, later) == expected


@settings(max_examples=5)
@given(STEPS, STEPS)
def test_a_page_goes_on_in_another_process_as_it_would_have(earlier, later):
    moved, stayed = start("person"), start("person")
    play(moved, earlier), play(stayed, earlier)
    expected = play(stayed, later)
    engine.end_processes()
    assert play(moved, later) == expected


@settings(max_examples=25)
@given(STEPS)
def test_cached_views_equal_fresh_ones(steps):
    session = start("person")
    for step in steps:
        play(session, [step])
        fresh = parse_html(session.document.serialize(), url=session.url)
        for selector in ("li", ".off", "[title]", "button"):
            found = [page.query_selector_all(selector) for page in (session.document, fresh)]
            assert [each.outer_html for each in found[0]] == [each.outer_html for each in found[1]]
        Annotator.on(fresh)
        outlines = session.distil_outline(), WciDistiller().render(fresh, "outline").text
        # Handles depend on what came before, and the markup holds neither the focus nor a field's value.
        shown = [re.sub(r'\(@.*?\)( ".*?")?', "", each).splitlines()[1:] for each in outlines]
        assert shown[0] == shown[1] != []
