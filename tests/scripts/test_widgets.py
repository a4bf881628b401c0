"""Tasks on real widget libraries, found through the view and judged by what the server stored.

They are tried after `npm install --prefix tests/scripts`.
"""

from pathlib import Path

import pytest
from flask import Flask, request

from wci_sim import Session

NPM = Path(__file__).with_name("node_modules")
JQUERY = "jquery/dist/jquery.min.js"
JQUERY_UI = (JQUERY, "jquery-ui/dist/jquery-ui.min.js", "jquery-ui/dist/themes/base/jquery-ui.min.css")
# These two call what jQuery 4 has dropped.
JQUERY_3 = "jquery3/dist/jquery.min.js"


class Visitor:
    def __init__(self, files, body, script):
        if missing := [file for file in files if not (NPM / file).exists()]:
            pytest.skip(f"{missing[0]} is not installed")
        tags = {".js": "<script src=/npm/{}></script>", ".css": "<link rel=stylesheet href=/npm/{}>"}
        head = "".join(tags[Path(file).suffix].format(file) for file in files)
        page = f"<!doctype html>{head}<form method=post>{body}<button>Save</button></form><script>{script}</script>"
        app, self.stored = Flask(__name__, static_folder=NPM, static_url_path="/npm"), []

        @app.route("/", methods=["GET", "POST"])
        def form():
            if request.method == "GET":
                return page
            self.stored.append({name: "|".join(values) for name, values in request.form.lists()})
            return "Saved"

        self.session = Session(app, annotate=True, scripts=True)
        self.session.open()

    def find(self, name):
        nodes = [node for node in self.session.distil().nodes if node.action and node.role != "landmark"]
        exact = [node for node in nodes if node.desc == name]
        return next(iter(exact or [node for node in nodes if name in node.desc]), None)

    def do(self, name, value=None, verb=None):
        """By the verb that the view advertises, unless it is a key or the pointer alone."""
        node = self.find(name)
        assert node, f"{name!r} is not in\n{self.session.distil_compact()}"
        result = self.session.dispatch({"nodeId": node.id, "action": verb or node.action, "value": value})
        assert result, result.error
        self.session.wait(1)
        assert self.session.scripts.errors == []

    def press(self, name, *keys):
        for key in keys:
            self.do(name, key, "press")

    def save(self):
        self.do("Save")
        return self.stored


@pytest.fixture
def visit():
    visitors = []
    yield lambda *page: visitors.append(Visitor(*page)) or visitors[-1]
    for visitor in visitors:
        visitor.session.close()


def test_jquery_ui_datepicker(visit):
    agent = visit(JQUERY_UI, "<label>Arrival <input name=day></label>", "$('input').datepicker()")
    agent.do("Arrival", verb="click")
    agent.do("Next")
    agent.do("17")
    assert agent.save() == [{"day": "02/17/2026"}]


def test_jquery_ui_sortable_and_droppable(visit):
    items = "".join(
        f"<li>{name}<input type=hidden name=order value={name}></li>" for name in ("Ash", "Elm", "Fir", "Oak")
    )
    script = """$('ul').sortable(); $('b').draggable();
        $('[type=button]').droppable({ tolerance: 'pointer', drop: () => $('[value=Fir]').remove() })"""
    agent = visit(JQUERY_UI, f"<ul>{items}</ul><p><b>Axe</b></p><p><button type=button>Fell</button></p>", script)
    for name, target in (("Ash", "Fir"), ("Oak", "Elm"), ("Axe", "Fell")):
        agent.do(name, agent.find(target).id, "drag")
    assert agent.save() == [{"order": "Oak|Elm|Ash"}]


def test_jquery_ui_autocomplete(visit):
    script = "$('input').autocomplete({ source: ['Leeds', 'Leicester', 'Leith', 'York'] })"
    agent = visit(JQUERY_UI, "<label>From <input name=from></label><label>To <input name=to></label>", script)
    agent.do("From", "Lei")
    assert not agent.find("Leeds")
    agent.do("Leith")
    agent.do("To", "Le")
    agent.press("To", "ArrowDown", "ArrowDown", "Enter")
    assert agent.save() == [{"from": "Leith", "to": "Leicester"}]


def test_jquery_ui_tabs(visit):
    body = """<div id=tabs><ul><li><a href=#one>Address</a><li><a href=#two>Extras</a></ul>
        <div id=one><label>Street <input name=street></label></div>
        <div id=two><label>Gift note <input name=note></label></div></div>"""
    agent = visit(JQUERY_UI, body, "$('#tabs').tabs()")
    assert not agent.find("Gift note")
    agent.do("Extras")
    agent.do("Gift note", "Enjoy")
    agent.press("Extras", "ArrowLeft")
    agent.do("Street", "Mill Lane")
    assert agent.save() == [{"street": "Mill Lane", "note": "Enjoy"}]


def test_jquery_ui_slider(visit):
    script = """$('#volume').slider({ value: 20, step: 5, change: (_, ui) => $('input').val(ui.value) })
        .children().attr('aria-label', 'Volume')"""
    agent = visit(JQUERY_UI, "<div id=volume></div><input type=hidden name=volume>", script)
    agent.press("Volume", "ArrowRight", "ArrowRight", "PageUp", "ArrowLeft")
    assert agent.save() == [{"volume": "45"}]


def test_jquery_ui_menu(visit):
    body = """<ul id=menu><li><div>Books</div><li><div>Music</div><ul><li><div>Jazz</div><li><div>Folk</div></ul></ul>
        <input type=hidden name=shelf>"""
    agent = visit(JQUERY_UI, body, "$('#menu').menu({ select: (_, ui) => $('input').val(ui.item.text().trim()) })")
    assert not agent.find("Folk")
    agent.do("Music", verb="hover")
    agent.do("Folk")
    assert agent.save() == [{"shelf": "Folk"}]


def test_select2(visit):
    files = (JQUERY_3, "select2/dist/js/select2.min.js", "select2/dist/css/select2.min.css")
    body = "<select name=tree><option value=1>Ash<option value=2>Beech<option value=3>Birch</select>"
    agent = visit(files, body, "$('select').select2()")
    agent.do("Ash")
    agent.do("Search", "bir")
    assert not agent.find("Beech")
    agent.do("Birch")
    assert agent.save() == [{"tree": "3"}]


@pytest.mark.parametrize(
    ("file", "script"),
    [
        ("imask/dist/imask.min.js", "IMask(phone, { mask: '(000) 000-0000' })"),
        ("inputmask/dist/inputmask.min.js", "Inputmask('(999) 999-9999').mask(phone)"),
    ],
    ids=["imask", "inputmask"],
)
def test_input_mask(visit, file, script):
    agent = visit([file], "<label>Phone <input id=phone name=phone></label>", script)
    agent.do("Phone", "1112223333")
    agent.do("Phone", "5550104477")
    agent.press("Phone", "Backspace", "9")
    assert agent.save() == [{"phone": "(555) 010-4479"}]


def test_jquery_validation(visit):
    files = (JQUERY_3, "jquery-validation/dist/jquery.validate.min.js")
    script = "$('form').validate({ rules: { mail: { required: true, email: true } } })"
    agent = visit(files, "<label for=mail>Your address</label><input id=mail name=mail>", script)
    agent.do("Your address", "nobody")
    assert agent.save() == []
    assert "Please enter a valid email address." in agent.session.distil_outline()
    agent.do("Your address", "a@example.test")
    assert agent.save() == [{"mail": "a@example.test"}]


def test_react_controlled_inputs(visit):
    files = ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js")
    script = """const h = React.createElement;
        function Order() {
            const [order, set] = React.useState({ code: "", gift: false, size: "S", by: "post" });
            const field = (tag, label, props, read, ...children) => h(tag, { "aria-label": label, ...props,
                onChange: ({ target }) => set({ ...order, ...read(target) }) }, ...children);
            return h("div", null,
                field("input", "Code", { value: order.code }, ({ value }) => ({ code: value.toUpperCase() })),
                field("input", "Fixed", { value: "as is" }, () => ({})),
                field("input", "Gift", { type: "checkbox", checked: order.gift }, ({ checked }) => ({ gift: checked })),
                field("input", "Locked", { type: "checkbox", checked: false }, () => ({})),
                field("input", "Van", { type: "radio", checked: order.by === "van" }, () => ({ by: "van" })),
                field("select", "Size", { value: order.size }, ({ value }) => ({ size: value }),
                    h("option", null, "S"), h("option", { value: "L" }, "Large")),
                h("input", { type: "hidden", name: "order", value: Object.values(order).join() }));
        }
        ReactDOM.createRoot(root).render(h(Order))"""
    agent = visit(files, "<div id=root></div>", script)
    for step in (("Code", "tea5"), ("Gift",), ("Van",), ("Size", "Large")):
        agent.do(*step)
    assert agent.session.fill(agent.find("Fixed").id, "other").error.code == "VALIDATION_FAILED"
    assert agent.session.check(agent.find("Locked").id).error.code == "VALIDATION_FAILED"
    assert agent.save() == [{"order": "TEA5,true,L,van"}]


@pytest.mark.parametrize("style", ["textarea", "contenteditable"])
def test_codemirror(visit, style):
    files = ("codemirror5/lib/codemirror.js", "codemirror5/lib/codemirror.css")
    script = f"CodeMirror.fromTextArea(sql, {{ screenReaderLabel: 'Query', inputStyle: '{style}' }})"
    agent = visit(files, "<textarea id=sql name=sql>select 1\nfrom old</textarea>", script)
    agent.do("Query", "select name\nfrom trees")
    agent.press("Query", "Backspace", "Enter", ";")
    assert agent.save() == [{"sql": "select name\r\nfrom tree\r\n;"}]


def test_quill(visit):
    script = """const quill = new Quill("#editor", { theme: "snow", modules: { toolbar: ["bold"] } });
        quill.root.ariaLabel = "Story";
        document.forms[0].onsubmit = () => { story.value = quill.root.innerHTML }"""
    body = "<div id=editor><p>Old <em>draft</em></p><p>More</p></div><input type=hidden id=story name=story>"
    agent = visit(("quill/dist/quill.js", "quill/dist/quill.snow.css"), body, script)
    agent.do("Story", "Once upon a time")
    agent.press("Story", "Control+Shift+ArrowLeft")
    agent.do("bold")
    agent.press("Story", "End", "Enter", "A")
    assert agent.save() == [{"story": "<p>Once upon a <strong>time</strong></p><p>A</p>"}]
