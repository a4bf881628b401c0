"""How the traces beside this file were made: `python record.py`, with wci-sim 0.2 installed. Do not make them again."""

import secrets
import time
import uuid
from pathlib import Path

from wci_sim import Session

PASSWORDS = dict.fromkeys(("password", "password-field"), "open sesame")

PAGE = """<title>Order</title><style>.later {{ display: none }} :checked + .later {{ display: inline }}</style>
<h1>Order</h1><p role=status data-wci-id=note>{note}</p><p>Key {key}, made at {now}</p><img alt=Lamp src=/{hidden}.png>
<table><tr><td>Lamp<td><a href=/done?1>Remove</a><tr><td>Kettle<td><a href=/done?2>Remove</a></table>
<form method=post action=/done><input type=hidden name=total value={hidden}><input type=hidden name=csrf value={token}>
<label>Name <input name=name {name}></label><label>Password <input name=password type=password {password}></label>
<input type=checkbox name=gift title=Gift {gift}><b class=later>Wrapped</b>
<label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
<button type=button {save}
onclick="confirm('Sure?'); fetch('/gone'); setTimeout(() => this.after('Saved'), 500)">Save</button>
<button {pay}>Pay</button></form><iframe name=help src=/done></iframe><iframe src=https://elsewhere.test/></iframe>"""
IDS = {
    "name": "name-field",
    "password": "password-field",
    "gift": "gift-checkbox",
    "save": "save-button",
    "pay": "pay-button",
}


def site(options, note="All well", hidden=18):
    marks = {name: "" if options.get("annotate") else f"data-wci-id={node_id}" for name, node_id in IDS.items()}

    def app(environ, start):
        text = {"/": PAGE, "/done": "<h1>Thanks</h1><a href=/>Home</a>"}.get(environ["PATH_INFO"])
        start("200 OK" if text else "404 No", [("Content-Type", "text/html; charset=utf-8")])
        fresh = {"token": secrets.token_hex(), "key": uuid.uuid4(), "now": time.strftime("%F %T", time.gmtime())}
        return [(text or "").format(note=note, hidden=hidden, **fresh, **marks).encode()]

    return app


TRACES = {
    "annotated-by-hand": {},
    "scripts": {"scripts": True},
    "annotate": {"annotate": True},
    "annotate-and-scripts": {"annotate": True, "scripts": True},
}

if __name__ == "__main__":
    for name, options in TRACES.items():
        with Session(site(options), **options) as session:
            session.open()
            assert session.fill("name-field", "{{ password:name }}")
            assert session.fill("password-field", PASSWORDS["password"])
            assert session.check("gift-checkbox")
            assert session.click("save-button")
            session.wait(1)
            session.click("nothing")
            assert session.click("pay-button")
            session.back()
            session.trace.save(Path(__file__).with_name(f"{name}.jsonl"))
