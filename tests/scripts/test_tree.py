"""JavaScript's own knowledge of the tree, and of what has been parsed."""

import pytest

from tests.scripts.helpers import logged
from wci_sim.dom import Observer
from wci_sim.scripts.engine import ScriptContext
from wci_sim.scripts.realm import Realm

SHUFFLE = """<div id=top><p>a<b>b</b></p><ul><li>1<li>2</ul><!--c--></div><i id=go></i><script>
    for (let skipped = 0; skipped < SEED; skipped++) Math.random();
    const pick = (items) => items[Math.floor(Math.random() * items.length)];
    const nodes = [document.getElementById("top")], any = () => pick(nodes);
    const escaped = (node) => node.outerHTML ?? (node.nodeType === 3 ? node.data : `<!--${node.data}-->`);
    const textInPython = (node, range = new Range()) => node.nodeType === 8 ? node.textContent
        : (range.selectNodeContents(node), `${range}`);
    const steps = [
        () => nodes.push(document.createElement("span"), document.createTextNode("t"), new DocumentFragment()),
        () => nodes.push(any()[pick(["firstChild", "lastChild", "nextSibling", "previousSibling"])] ?? any()),
        () => any().appendChild(any()), () => any().appendChild(any()), () => any().remove(),
        (node = any()) => node.parentNode.insertBefore(any(), node),
        (node = any()) => node.parentNode.replaceChild(any(), node),
        () => any().textContent = pick(["", "x"]), () => any().innerHTML = "<u>1</u><s></s>",
        () => any()[pick(["append", "prepend", "before", "after"])](pick([any(), any(), "w"])),
        () => any().children.length, () => any().childNodes.length,
        () => any().after(any(), "y"), () => any().normalize(),
        () => nodes.push(document.createElement("b")), () => nodes.at(-1).appendChild(document.createElement("u")),
        () => nodes.at(-1).textContent = "z", () => any().appendChild(nodes.at(-1)),
        () => any().nodeValue = pick(["n", "v"]), () => any().appendData("d"), () => any().firstChild.data = "f",
        () => nodes.push(any().cloneNode(pick([true, false]))),
        () => any().append(document.createElement("b"), "m", pick([any(), new DocumentFragment()])),
    ];
    go.onclick = () => {
        for (let count = 0; count < 12; count++) try { pick(steps)() } catch {}
        const node = any();
        console.log([node, ...nodes.slice(-3)].every((each) => each.textContent === textInPython(each)));
        if (node.nodeType !== 1) return;
        const [own, pythons] = ["*", ":is(*)"].map((selector) => [...node.querySelectorAll(selector)]);
        console.log(own.length === pythons.length && own.every((each, index) => each === pythons[index]));
        const backwards = [];
        for (let child = node.lastChild; child; child = child.previousSibling) backwards.unshift(child);
        const markups = [backwards, [...node.childNodes]].map((children) => children.map(escaped).join(""));
        const elements = backwards.filter((each) => each.nodeType === 1), live = [...node.getElementsByTagName("*")];
        const same = (one, other) => one.length === other.length && one.every((each, index) => each === other[index]);
        console.log(same([...node.children], elements) && same(live, pythons));
        const isOwn = nodes.every((each) => (each.parentNode === node) === backwards.includes(each));
        console.log(isOwn && markups.every((markup) => markup === node.innerHTML));
    };
</script>"""


@pytest.mark.parametrize("seed", range(8))
def test_the_links_that_scripts_see_stay_true(visit, seed):
    session = visit(SHUFFLE.replace("SEED", str(seed)))
    for count in range(80):
        session.click("go")
        if count % 10 == 0 and (top := session.document.get_element_by_id("top")):
            top.prepend("from Python", *top.child_nodes[-1:])
    assert set(logged(session)) == {"true"}
    assert session.scripts.errors == []


REWRITE = """<p id=old class=a></p><input id=field><i id=go></i><script>
    for (let skipped = 0; skipped < SEED; skipped++) Math.random();
    const pick = (items) => items[Math.floor(Math.random() * items.length)];
    const [old, field] = document.body.children, names = ["class", "title", "hidden", "style", "data-k", "constructor"];
    const elements = [old, field], any = () => pick([pick(elements), elements.at(-1)]);
    const parsed = (html) => Object.assign(document.createElement("div"), { innerHTML: html }).firstChild;
    const word = () => pick(["", "a", "b"]);
    const steps = [
        () => elements.push(document.createElement(pick(["b", "input"]))), () => document.body.appendChild(any()),
        () => any().setAttribute(pick(names), word()), () => any().setAttribute(pick(names).toUpperCase(), word()),
        () => any().removeAttribute(pick(names)), () => any().toggleAttribute(pick(names)),
        () => any().className = word(), () => any().classList.add("c"), () => any().hidden = word(),
        () => any().style.color = "red", () => any().dataset.k = word(), () => any().getAttribute(pick(names)),
        () => field.setAttribute("type", pick(["text", "number"])), () => field.setAttribute("value", pick("1x")),
        () => field.value, () => field.type, () => document.activeElement, () => field.focus(), () => field.remove(),
        () => field.value = pick("2y"), () => field.defaultValue = pick("3z"), () => field.blur(),
    ];
    go.onclick = () => {
        for (let count = 0; count < 6; count++) pick(steps)();
        const element = any(), seen = [field.value, field.type, document.activeElement === field];
        const known = names.map((name) => element.getAttribute(name));
        const [copy, twin] = [parsed(element.outerHTML), field.cloneNode()];
        console.log(names.every((name, index) => copy.getAttribute(name.toUpperCase()) === known[index]));
        console.log(`${seen}` === `${[twin.value, twin.type, field.matches(":focus")]}`);
    };
</script>"""


@pytest.mark.parametrize("seed", range(4))
def test_the_attributes_and_values_that_scripts_see_stay_true(visit, seed):
    session = visit(REWRITE.replace("SEED", str(seed)))
    old = session.document.get_element_by_id("old")
    for count in range(150):
        session.click("go")
        if count % 5 == 0:
            old.title = f"from Python {count}"
        if count % 7 == 0 and (field := session.document.get_element_by_id("field")):
            field.value = str(count)
    assert set(logged(session)) == {"true"}
    assert session.scripts.errors == []


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (lambda box: None, "given"),
        (lambda box: setattr(box.first_child, "data", "changed"), "changed"),
        (lambda box: box.first_child.remove(), ""),
        (lambda box: box.append(" and more"), "given and more"),
    ],
)
@pytest.mark.parametrize("first", ["", "box.firstChild"])
def test_a_text_that_a_script_gave_follows_python_s_changes(visit, change, text, first):
    session = visit(f"<p id=box></p><script>box.textContent = 'given'; {first}</script>")
    change(session.document.get_element_by_id("box"))
    assert session.evaluate("[box.textContent, [...box.childNodes].map((each) => each.data).join('')]") == [text, text]


def test_a_value_that_a_script_has_read_follows_its_form_s_reset(visit):
    session = visit("<form id=form><input id=field value=old></form>")
    assert session.evaluate("field.value = 'new'; [field.value, form.reset() ?? field.value]") == ["new", "old"]


def test_a_live_list_that_is_emptied_in_a_fork_is_empty_there(visit):
    session = visit("<p id=box><b></b></p><script>const all = box.getElementsByTagName('b'); all.length</script>")
    assert session.fork().evaluate("box.innerHTML = ''; all.length") == 0


@pytest.mark.parametrize(
    ("markup", "most_trips"),
    [
        ('<li class="a"><b title="t">x</b> y<!--z--><svg viewBox="0 0 1 1"><path></path></svg></li>', 10),
        ('<li><input value="v"></li>', 150),
        ('<li onclick="0">x</li>', 150),
        (f"<li>{'long ' * 100}</li>", 150),
    ],
)
def test_a_template_s_copies_are_whole_and_apart(visit, monkeypatch, markup, most_trips):
    trips, exchange = [], ScriptContext.send
    monkeypatch.setattr(ScriptContext, "send", lambda *message: trips.append(1) or exchange(*message))
    session = visit(f"""<template>{markup}</template><ul></ul><script>
        const [{{ content }}, list] = document.querySelectorAll("template, ul");
        for (let count = 0; count < 50; count++) list.append(content.cloneNode(true));
        list.firstChild.className = "changed";
    </script>""")
    first, *others = session.document.query_selector_all("ul > li")
    assert (first.class_name, [each.outer_html for each in others]) == ("changed", [markup] * 49)
    assert len(trips) < most_trips


def test_a_tree_is_built_and_read_in_a_few_round_trips(visit, monkeypatch):
    trips, exchange = [], ScriptContext.send
    monkeypatch.setattr(ScriptContext, "send", lambda *message: trips.append(1) or exchange(*message))
    session = visit("""<script>
        for (let number = 0; number < 3000; number++) {
            const item = document.createElement("li");
            item.className = `n${number}`;
            item.appendChild(document.createElement("b")).textContent = item.getAttribute("class");
            item.onclick = () => console.log(item.className);
            document.body.appendChild(item);
        }
    </script>""")
    assert len(trips) < 20
    last = session.document.body.last_child
    last.click()
    assert (last.outer_html, logged(session)) == ('<li class="n2999"><b>n2999</b></li>', ["n2999"])


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        (
            "console.log(box.lastChild.nodeName, box.childElementCount, box.innerHTML.includes('<u'+'>'))",
            "SCRIPT 2 false",
        ),
        ("box.appendChild(document.createElement('s'))", "I SCRIPT S U"),
        ("box.append(document.createElement('s'))", "I SCRIPT S U"),
        ("box.insertAdjacentHTML('beforeend', '<s></s>')", "I SCRIPT S U"),
        ("box.innerHTML += '<s></s>'", "I SCRIPT S U"),
        ("box.textContent = ''", "U"),
    ],
)
def test_a_script_works_on_the_part_that_has_been_parsed(visit, code, outcome):
    names = "console.log(...[...box.children].map((each) => each.nodeName))"
    session = visit(f"<div id=box><i></i><script>{code}</script><u></u></div><script>{names}</script>")
    assert (logged(session)[0], session.scripts.errors) == (outcome, [])


def test_observers_see_the_parser_s_work_though_nothing_moves(visit, monkeypatch):
    class Moves(Observer):
        def children_changed(self, *change):
            pytest.fail("the page was changed")

    start = Realm.__init__
    monkeypatch.setattr(Realm, "__init__", lambda self, *rest: (start(self, *rest), self.document.observe(Moves()))[0])
    session = visit("""<script>
        const tell = (all) => console.log(...all.flatMap((each) => [...each.addedNodes].map((n) => n.nodeName)));
        new MutationObserver(tell).observe(document, { childList: true, subtree: true });
    </script><p></p><script>console.log("second")</script><hr>""")
    assert logged(session) == ["P SCRIPT", "second", "HR"]


def test_a_script_in_a_declared_shadow_tree_runs_in_its_turn(visit):
    inner = "<script>console.log(document.querySelectorAll('p').length)</script>"
    assert logged(visit(f"<p></p><div><template shadowrootmode=open>{inner}</template></div><p></p>{inner}")) == [
        "1",
        "2",
    ]


def test_a_handler_attribute_works_after_its_element_has_been_out_of_the_page(visit):
    session = visit("<div id=box><b id=b onclick='console.log(1)'></b></div>")
    box = session.document.get_element_by_id("box")
    box.remove()
    session.document.body.append(box)
    session.click("b")
    assert logged(session) == ["1"]


def test_a_tree_that_a_script_puts_together_arrives_as_it_was_left(visit):
    session = visit("""<script>
        const [list, first, second] = ["ul", "li", "li"].map((name) => document.createElement(name));
        const icon = document.createElementNS("http://www.w3.org/2000/svg", "svg");
        icon.setAttribute("viewBox", "0 0 1 1");
        first.textContent = "one";
        first.append(icon);
        first.style.color = "red";
        first.setAttribute("tabIndex", 0);
        first.addEventListener("click", () => console.log(first.getAttributeNames().join()));
        list.append(second);
        list.insertBefore(first, second);
        second.classList.add("a", "b", "a");
        second.classList.replace("a", "c");
        document.body.append(list);
        first.title = "later";
    </script>""")
    first = session.document.query_selector("li")
    first.click()
    assert first.parent_node.inner_html == (
        '<li style="color: red;" tabindex="0" title="later">one<svg viewBox="0 0 1 1"></svg></li><li class="c b"></li>'
    )
    assert logged(session) == ["style,tabindex,title"]


def test_a_write_that_runs_a_script_waits_for_the_writes_that_were_sent_with_it(visit):
    session = visit("""<select id=menu></select><ul id=list></ul><b id=go></b><script>
        const items = list;
        go.onclick = () => { for (let n = 0; n < 500; n++) items.append(document.createElement("li")) };
        menu.addEventListener("ask", () => console.log(items.querySelectorAll(":scope > li").length));
    </script>""")

    class Asking(Observer):
        def children_changed(self, parent, added, removed, index):
            if index == 0:
                session.document.get_element_by_id("menu").fire("ask")

    session.document.observe(Asking())
    session.click("go")
    assert (logged(session), session.scripts.errors) == (["500"], [])


@pytest.mark.parametrize("code", ["items.children", "items.getElementsByClassName('row')", "form.elements"])
def test_a_list_that_grows_is_not_sent_whole_each_time(visit, monkeypatch, code):
    sizes, send = [], ScriptContext.send
    monkeypatch.setattr(
        ScriptContext, "send", lambda context, message: sizes.append(len(message)) or send(context, message)
    )
    session = visit(f"""<form><ul></ul></form><script>
        const [form, items] = document.querySelectorAll("form, ul");
        for (let n = 1; n <= 300; n++) {{
            const item = Object.assign(document.createElement("button"), {{ className: "row", name: `n${{n}}` }});
            items[n % 2 ? "append" : "prepend"](item);
            if ({code}.length !== n || {code}[n % 2 ? n - 1 : 0] !== item) console.log(n);
        }}
    </script>""")
    assert (logged(session), session.scripts.errors) == ([], [])
    assert sum(sizes) < 60_000


@pytest.mark.parametrize(("is_observed", "changes"), [(False, [3, 3, -2, -2]), (True, [1] * 6 + [-1] * 4)])
def test_neighbours_come_and_go_together_unless_a_script_observes(visit, is_observed, changes):
    session = visit(f"""<p id=box></p><b id=go></b><script>
        const holder = box, item = (text) => Object.assign(document.createElement("i"), {{ textContent: text }});
        if ({int(is_observed)}) new MutationObserver(() => {{}}).observe(holder, {{ childList: true }});
        go.onclick = () => {{
            const items = [..."abcdef"].map(item);
            for (const at of [3, 4, 5]) holder.appendChild(items[at]);
            holder.title = "between";
            for (const at of [2, 1, 0]) holder.insertBefore(items[at], items[at + 1]);
            for (const at of [0, 4, 1, 3]) items[at].remove();
        }};
    </script>""")
    seen = []

    class Counting(Observer):
        def children_changed(self, parent, added, removed, index):
            seen.append(len(added) - len(removed))

    session.document.observe(Counting())
    session.click("go")
    assert (session.document.get_element_by_id("box").text_content, seen) == ("cf", changes)
