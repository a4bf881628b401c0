"""Real libraries, unmodified. Those from npm are tried after `npm install --prefix tests/scripts`."""

import subprocess
from pathlib import Path

import django
import pytest

from tests.annotator.django_admin import PASSWORD, act, make_app, manage_a_user
from tests.scripts.helpers import paths, text_of
from wci_sim import Session

NPM = Path(__file__).with_name("node_modules")
DJANGO_JQUERY = Path(django.__file__).parent / "contrib/admin/static/admin/js/vendor/jquery/jquery.js"


def source(path):
    if not (NPM / path).exists():
        pytest.skip(f"{path} is not installed")
    return (NPM / path).read_text("utf-8")


@pytest.mark.parametrize("path", [DJANGO_JQUERY, "jquery/dist/jquery.min.js"], ids=["django", "npm"])
def test_jquery(visit, path):
    page = """<form id=form><input id=q name=q><select id=size name=size><option>S<option>L</select>
        <input type=checkbox id=gift name=gift></form><ul id=list></ul><p id=out style="display: none"></p>
        <script src=/jquery.js></script><script>$(function () {
            $("#list").on("click", "li.pick", function () { $("#q").val($(this).data("name")); $(this).remove() });
            $("#form").on("submit", function (event) {
                event.preventDefault();
                $.ajax({ url: "/found.json", data: $(this).serialize() }).done((names) => {
                    for (const name of names)
                        $("<li class=pick>").attr({ "data-wci-id": name, "data-name": name }).appendTo("#list");
                    $("#out").text($("li").length + " found").fadeIn(100);
                });
            });
        })</script>"""
    session = visit(page, {"/jquery.js": source(path), "/found.json": '["tea", "teapot"]'})
    session.fill("q", "t é")
    session.select("size", "L")
    session.check("gift")
    result = session.submit("form")
    assert paths(session)[-1] == "/found.json?q=t%20%C3%A9&size=L&gift=on"
    assert [effect.node_id for effect in result.side_effects] == ["tea", "teapot"]
    assert session.click("teapot").side_effects[0].change == {"value": "teapot"}
    session.wait(1)
    assert text_of(session, "out") == "2 found"
    assert session.document.get_element_by_id("out").check_visibility()
    assert session.scripts.errors == []


def test_the_django_admin():
    with Session(make_app(), annotate=True, scripts=True) as session:
        manage_a_user(session)
        assert any("jquery" in path for path in paths(session))
        assert session.scripts.errors == []


def test_the_django_admin_adds_a_related_object_in_a_window():
    app = make_app()
    from django.contrib.auth.models import Group, User

    Group.objects.all().delete()
    with Session(app, annotate=True, scripts=True) as session:
        session.open(f"/admin/auth/user/{User.objects.get().pk}/change/")
        act(session, "form", "username", value="admin")
        act(session, "form", "password", value=PASSWORD)
        act(session, "action", "log in")
        act(session, "nav", "add another group")
        act(session, "form", "name", value="Keepers")
        act(session, "action", "save")
        act(session, "action", "save")
        assert [group.name for group in User.objects.get().groups.all()] == ["Keepers"]
        assert session.scripts.errors == []


@pytest.mark.parametrize("package", ["htmx.org", "htmx2"])
def test_htmx(visit, package):
    page = """<script src=/htmx.js></script>
        <form id=form hx-get=/rows hx-target=#out><input id=q name=q></form><div id=out></div>"""
    rows = "<button data-wci-id=more hx-get=/next hx-swap=outerHTML>more</button>"
    session = visit(page, {"/htmx.js": source(f"{package}/dist/htmx.js"), "/rows": rows})
    session.wait(0.1)
    session.fill("q", "tea")
    session.submit("form")
    session.wait(0.1)
    session.click("more")
    session.wait(0.1)
    assert session.scripts.errors == []
    assert (paths(session)[2:], text_of(session, "out")) == (["/rows?q=tea", "/next"], "next")


def test_alpine(visit):
    page = """<script src=/alpine.js defer></script><div x-data="{ name: '', names: [] }">
        <input id=field x-model=name><button id=add :disabled=!name @click="names.push(name); name = ''"></button>
        <ul id=list><template x-for="each in names"><li x-text=each></li></template></ul></div>"""
    session = visit(page, {"/alpine.js": source("alpinejs/dist/cdn.js")})
    for name in ("tea", "pot"):
        assert session.click("add").error.code == "PRECONDITION_UNMET"
        session.fill("field", name)
        session.click("add")
    assert session.scripts.errors == []
    assert text_of(session, "list") == "teapot"


def test_react(visit):
    page = """<div id=root></div><script src=/react.js></script><script src=/dom.js></script><script>
        function App() {
            const h = React.createElement, [name, setName] = React.useState(""), [names, setNames] = React.useState([]);
            return [
                h("input", { "data-wci-id": "field", value: name, onChange: (event) => setName(event.target.value) }),
                h("button", { "data-wci-id": "add", onClick() { setNames([...names, name]); setName("") } }),
                h("ul", null, names.map((each) => h("li", null, each))),
            ];
        }
        ReactDOM.createRoot(root).render(React.createElement(App));
    </script>"""
    files = {"/react.js": "react/umd/react.production.min.js", "/dom.js": "react-dom/umd/react-dom.production.min.js"}
    session = visit(page, {path: source(name) for path, name in files.items()})
    for name in ("tea", "pot"):
        session.fill("field", name)
        session.click("add")
    assert session.scripts.errors == []
    assert text_of(session, "root") == "teapot"


def test_fake_indexeddb_works_as_an_init_script(visit, tmp_path):
    source("fake-indexeddb/package.json")
    bundle = tmp_path / "indexeddb.js"
    command = [NPM / ".bin/esbuild", "fake-indexeddb/auto", "--bundle", f"--outfile={bundle}"]
    subprocess.run(command, cwd=NPM.parent, check=True, capture_output=True)
    page = """<input id=note><button id=save>Save</button><p id=out></p><script>
        const opening = indexedDB.open("notes", 1);
        opening.onupgradeneeded = () =>
            opening.result.createObjectStore("notes", { autoIncrement: true }).createIndex("text", "text");
        save.onclick = () => {
            const notes = opening.result.transaction("notes", "readwrite").objectStore("notes");
            notes.add({ text: note.value, when: new Date() });
            notes.index("text").getAll().onsuccess = ({ target }) =>
                (out.textContent = target.result.map(({ text, when }) => `${text} ${when.getFullYear()}`));
        }</script>"""
    session = visit(page, init_scripts=[bundle])
    assert session.fill("note", "Tea")
    assert session.click("save")
    fork = session.fork()
    assert fork.fill("note", "Milk")
    assert fork.click("save")
    assert [text_of(each, "out") for each in (session, fork)] == ["Tea 2026", "Milk 2026,Tea 2026"]
    assert fork.scripts.errors == []
