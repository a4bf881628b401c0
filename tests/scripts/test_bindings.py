import pytest

from tests.scripts.helpers import logged

PAGE = """<form><fieldset><label><input type=number></label><input type=file><input type=radio name=r checked>
    <select><optgroup><option>a</select><textarea></textarea><output></output><button></button></fieldset></form>
    <table><tr><td></table><dialog></dialog><details></details><template><p></template><a href=#a></a><img><!--c-->
    <svg><a/></svg><progress></progress><canvas></canvas><script>
    for (let skipped = 0; skipped < SEED; skipped++) Math.random();
    const pick = (items) => items[Math.floor(Math.random() * items.length)];
    const inert = new DOMParser().parseFromString("<p>", "text/html"), input = document.querySelector("input");
    const objects = [
        ...document.querySelectorAll("*"), document, document.doctype, inert, inert.body, new Text("t"),
        new DocumentFragment(), new MouseEvent("click"), new SubmitEvent("submit"), input.style, input.classList,
    ];
    const values = [undefined, null, "", "a", "a b", "<td>", "\\0\\ud800", "afterend", "*", -1, 0, 1e30, NaN, window];
    const argument = () => pick(pick([values, objects])), all = [];
    for (const object of objects) for (const name in object) all.push([Math.random(), object, name]);
    const tried = all.filter(([chance]) => chance < 0.5).sort((a, b) => a[0] - b[0]);
    for (const [, object, name] of tried) setTimeout(() => {
        try {
            if (typeof object[name] === "function") object[name](argument(), argument());
            else object[name] = argument();
        } catch {}
    }, 1 + Math.random() * 20);
    console.log(tried.length > 1000);
</script>"""


@pytest.mark.parametrize("seed", range(2))
def test_no_member_raises_in_python_whatever_it_is_given(visit, seed):
    session = visit(PAGE.replace("SEED", str(seed)))
    session.document.navigate = lambda navigation: None
    session.wait(1)
    session.fork().distil_json()
    assert logged(session) == ["true"]
    assert not [error for error in session.scripts.errors if "stopped" in error.message]


@pytest.mark.parametrize("name", ["Map", "Set", "Promise", "Proxy", "Error", "Symbol", "Reflect", "Number"])
def test_a_page_may_give_a_built_in_name_to_something_of_its_own(visit, name):
    session = visit(f"""<form><input name=a value=1></form><script>function {name}() {{}}</script><script>
        document.forms[0].dataset.x = new FormData(document.forms[0]).get("a") + (1000).toLocaleString();
        fetch("/next").then((answer) => console.log(answer.headers.has("content-type"), document.forms[0].dataset.x));
    </script>""")
    assert (session.scripts.errors, logged(session)) == ([], ["true 11,000"])


def test_a_method_without_a_result_gives_undefined(visit):
    session = visit("""<form><input></form><dialog></dialog><script>
        const [form, field, dialog] = document.querySelectorAll("form, input, dialog");
        const results = [field.focus(), field.select(), field.blur(), field.click(), form.reset(), dialog.show()];
        results.push(form.append("a", "b"), field.after("c"), getSelection().collapse(form));
        console.log(results.every((each) => each === undefined), form.querySelector("b"));
    </script>""")
    assert logged(session) == ["true null"]


def test_a_member_borrowed_for_another_kind_of_control_throws_in_the_page(visit):
    script = "try { HTMLInputElement.prototype.select.call(go) } catch (error) { console.log(error.name) }"
    assert logged(visit(f"<button id=go>Go</button><script>{script}</script>")) == ["TypeError"]
