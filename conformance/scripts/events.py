"""Generates listeners that click, dispatch and change controls while another event is under way."""

from random import Random

from conformance.cases import Case

_PAGE = """<div id=outer><form id=form>
<input type=radio name=size id=small checked><input type=radio name=size id=large>
<label id=label><input type=checkbox id=box><span id=words>Words</span></label><label id=pointer for=large>Large</label>
<input id=text><button id=send><b id=bold>Send</b></button><input type=reset id=undo></form>
<details id=more><summary id=summary>More</summary></details><a id=link href=#there>There</a></div>
<script>
const $ = Object.fromEntries(Array.from(document.querySelectorAll("[id]"), (each) => [each.id, each]));
const state = () => [$.small.checked, $.large.checked, $.box.checked, $.box.indeterminate, $.more.open].map(Number);
const log = (...values) => console.log([...values, state(), document.activeElement.id].join(" "));
let fuel = 12, own = new Event("ping");
addEventListener("submit", (event) => event.preventDefault(), true);
function step(run) { try { log("gave", run() === false) } catch (error) { log("threw", error.name) } }
function on(id, type, options, run) {
  $[id].addEventListener(type, function listener(event) {
    const { target, eventPhase, isTrusted, defaultPrevented } = event;
    log(type, target.id, "at", id, eventPhase, isTrusted, defaultPrevented, window.event === event);
    if (fuel-- > 0) step(() => run(event, listener));
  }, options);
}
for (const type of ["click", "input", "change", "submit", "reset", "focus", "blur"])
  on("outer", type, true, () => fuel++);
</script>"""
_CHECKABLE = ("small", "large", "box")
_IDS = (*_CHECKABLE, *_CHECKABLE, "label", "words", "pointer", "text", "send", "bold", "undo", "summary", "link")
_TYPES = ("click", "click", "click", "input", "change", "submit", "reset", "focus", "blur", "ping")
_OPTIONS = ("false", "false", "true", "{ once: true }", "{ passive: true }")
_MOVES = (
    "$.{id}.click()",
    "$.{id}.click()",
    "$.{id}.dispatchEvent(new MouseEvent('click', {{ bubbles: true, cancelable: true }}))",
    "$.{id}.dispatchEvent(new PointerEvent('click', {{ bubbles: {flag}, cancelable: {other_flag} }}))",
    "$.{id}.dispatchEvent(own = new Event('{type}', {{ bubbles: {flag}, cancelable: true }}))",
    "$.{id}.dispatchEvent(own)",
    "void ($.{checkable}.checked = {flag})",
    "void ($.box.indeterminate = {flag})",
    "void ($.{checkable}.disabled = {flag})",
    "$.{id}.focus()",
    "$.form.reset()",
    "$.form.requestSubmit()",
    "void $.{checkable}.remove()",
    "void $.form.append($.{checkable})",
)
_IN_A_LISTENER = (
    "event.preventDefault()",
    "event.stopPropagation()",
    "event.stopImmediatePropagation()",
    "$.{id}.dispatchEvent(event)",
    "event.target.click?.()",
    "event.currentTarget.removeEventListener(event.type, listener)",
    "on('{id}', '{type}', {flag}, () => {{}})",
)


def generate_case(seed: int, number: int) -> Case:
    random = Random(f"{seed} {number}")
    # A few elements to a case, so that its listeners and its moves meet.
    ids = random.sample(_IDS, 3)

    def move(choices: tuple[str, ...]) -> str:
        flag, other_flag = random.choices(("true", "false"), k=2)
        names = {"id": random.choice(ids), "checkable": random.choice(_CHECKABLE), "type": random.choice(_TYPES)}
        return random.choice(choices).format(flag=flag, other_flag=other_flag, **names)

    def listener() -> str:
        target, type, options = random.choice((*ids, "form", "outer")), random.choice(_TYPES), random.choice(_OPTIONS)
        return f"on('{target}', '{type}', {options}, (event, listener) => {move(_MOVES + _IN_A_LISTENER)})"

    lines = [listener() for _ in range(random.randint(2, 8))]
    lines += [f"step(() => {move(_MOVES)})" for _ in range(random.randint(2, 6))]
    parts = [_PAGE, *(f"<script>{line}</script>" for line in lines)]
    return {"name": f"events-{seed}-{number}", "headers": {}, "parts": parts, "is_ordered": True}
