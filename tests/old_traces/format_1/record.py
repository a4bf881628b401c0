"""How the traces beside this file were made: `python record.py`, with wci-sim 0.1 installed. Do not make them again."""

import secrets
import time
from pathlib import Path

from wci_sim import Session

PASSWORDS = dict.fromkeys(("password", "password-field"), "open sesame")

ANNOTATED = """<title>Sign in</title><form data-wci-id=form method=post action=/done enctype=multipart/form-data>
<input data-wci-id=name name=name><input data-wci-id=password name=password type=password>
<input data-wci-id=card name=card autocomplete=cc-number><input data-wci-id=code name=code autocomplete=cc-csc>
<input data-wci-id=file name=file type=file><p data-wci-id=note data-wci-role=status>{note}</p>
<p data-wci-id=fresh>{token} at {now}</p></form>"""
PLAIN = """<title>Order</title><style>.later {{ display: none }} b {{ cursor: pointer }}</style>
<nav><a href=/>Home</a> <a href=/done>Orders</a></nav><main><h1>Order</h1><p role=status>{note}</p>
<p class=later role=alert>Card declined</p><b tabindex=0>More</b>
<table><tr><td>Lamp<td><a href=/done?1>Remove</a><tr><td>Kettle<td><a href=/done?2>Remove</a></table>
<form method=post action=/done><label>Name <input name=name maxlength=3 onkeydown="note('key')"></label>
<label>Password <input name=password type=password></label>
<label><input type=checkbox name=gift onclick="note('clicked')" onchange="note('changed')"> Gift</label>
<label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
<button type=button onclick="fetch('/gone'); setTimeout(note, 500, 'saved')">Save</button>
<details><summary>Help</summary><a href=/done>Call us</a></details><button class=later>Pay</button></form></main>
<script>function note(text) {{ document.querySelector('[role=status]').append(' ' + text) }}</script>"""
DONE = "<title>Done</title><h1>Thanks</h1><p role=status data-wci-id=result>{note}</p>"


def site(page, note="All well"):
    def app(environ, start):
        text = {"/": page, "/done": DONE}.get(environ["PATH_INFO"])
        start("200 OK" if text else "404 No", [("Content-Type", "text/html; charset=utf-8")])
        return [(text or "").format(note=note, token=secrets.token_hex(), now=time.ctime()).encode()]

    return app


def on_annotated(session):
    session.fill("name", "é")
    session.fill("password", PASSWORDS["password"])
    session.fill("card", "4111111111111111")
    session.fill("code", "123")
    session.click("nothing")
    session.upload("file", {"name": "a.bin", "content": b"\xff\0"})
    session.wait(1.5)
    session.policy.confirm("form")
    session.submit("form")
    session.back()


def on_plain(session):
    assert session.fill("name-field", "Longer than three")
    assert session.fill("password-field", PASSWORDS["password"])
    assert session.check("gift-checkbox")
    assert session.select("size-select", "l")
    assert session.click("save-button")
    session.wait(1)
    assert session.click("help-toggle")
    assert session.click("pay-button")
    session.back()
    assert session.click("remove-kettle-link")


TRACES = {
    "annotated-by-hand": (ANNOTATED, on_annotated, {}),
    "scripts": (ANNOTATED, on_annotated, {"scripts": True}),
    "annotate": (PLAIN, on_plain, {"annotate": True}),
    "annotate-and-scripts": (PLAIN, on_plain, {"annotate": True, "scripts": True}),
}

if __name__ == "__main__":
    for name, (page, act, options) in TRACES.items():
        with Session(site(page), **options) as session:
            session.open()
            act(session)
            session.trace.save(Path(__file__).with_name(f"{name}.jsonl"))
