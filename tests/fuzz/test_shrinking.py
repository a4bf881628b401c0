from urllib.parse import parse_qs

import pytest

from wci_sim import Session
from wci_sim.fuzz.app_code import AppCode
from wci_sim.fuzz.example import Examples, FuzzPlan
from wci_sim.fuzz.explorer import Explorer
from wci_sim.fuzz.sandbox import Sandbox
from wci_sim.fuzz.shrinking import Shrinker
from wci_sim.session.replaying import as_step_file

CREATE = {"nodeId": "create", "action": "click"}


def make_app():
    """Looking at any record that exists fails."""
    records = []

    def app(environ, start_response):
        if environ["REQUEST_METHOD"] == "POST":
            records.append(str(len(records) + 1))
        wanted = parse_qs(environ["QUERY_STRING"]).get("id", [environ["PATH_INFO"][1:]])[0]
        start_response("500 Oops" if wanted in records else "200 OK", [("Content-Type", "text/html")])
        options = "".join(f"<option>{each}" for each in ("none", *records))
        forms = f"""<form method=post><button data-wci-id=create>Create</button></form>
            <form><select name=id data-wci-id=which>{options}</select><button data-wci-id=show>Show</button></form>"""
        return [forms.encode()]

    return app


@pytest.mark.parametrize(
    "steps_to",
    [
        lambda id: [{"open": f"/{id}"}],
        lambda id: [{"forge": {"url": f"/?id={id}"}}],
        lambda id: [{"nodeId": "which", "action": "select", "value": id}, {"nodeId": "show", "action": "click"}],
    ],
)
def test_records_go_that_only_gave_a_later_one_its_id(steps_to):
    plan = FuzzPlan(lambda: Session(make_app(), context=False), as_step_file([{"open": "/"}]))
    with Sandbox.entered() as sandbox, (examples := Examples(sandbox)).begin(plan) as example:
        for step in [CREATE] * 3 + steps_to("3"):
            example.take(step)
        (key,) = example.faults
        shrinker = Shrinker(plan, examples, key, example, Explorer(0, AppCode()).site, runs=100)
        shrinker.shrink(lambda: False)
    assert shrinker.steps == [CREATE, *steps_to("1")]
