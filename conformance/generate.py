"""Generates a case: a page, steps aimed at its nodes, and events to cancel."""

import random
from typing import Any

from conformance import values
from conformance.cases import Case
from conformance.markup import Node, PageWriter

VERBS = (
    "click",
    "click",
    "click",
    "focus",
    "focus",
    "submit",
    "fill",
    "clear",
    "select",
    "check",
    "navigate",
    "upload",
)
SUBMITTERS = ("button", "submit", "image")
FITTING_VERBS = {
    **dict.fromkeys((*values.BY_TYPE, "textarea"), ("fill",) * 6 + ("clear", "focus")),
    **dict.fromkeys((*SUBMITTERS, "reset", "label", "summary"), ("click",) * 5 + ("focus",)),
    **dict.fromkeys(("checkbox", "radio"), ("click", "check")),
    "a": ("click", "click", "click", "navigate", "focus"),
    "file": ("upload",),
    "form": ("submit",),
    "select": ("select",),
}


def generate_case(seed: int, number: int) -> Case:
    rng = random.Random(f"{seed}/{number}")
    writer = PageWriter(rng)
    case: Case = {"name": f"generated/{seed}-{number}", "html": writer.page()}
    nodes = writer.nodes
    if rng.random() < 0.1:
        case["charset"] = rng.choice(values.PAGE_CHARSETS)
        case["html"] = case["html"].encode("ascii", "xmlcharrefreplace").decode()

    # Most cases end in a submission, since the request shows every control at once.
    senders = [node for node in nodes if node.kind in ("form", *SUBMITTERS)]
    targets = [*rng.choices(nodes, k=rng.randint(1, 9)), rng.choice(senders)]
    case["steps"] = [_step(rng, node) for node in targets]
    if rng.random() < 0.2:
        case["cancel"] = [_cancel(rng, node) for node in rng.choices(nodes, k=rng.randint(1, 2))]
    return case


def _cancel(rng: random.Random, node: Node) -> dict[str, str]:
    types = ("submit", "reset", "click") if node.kind == "form" else ("click", "click", "invalid", "change")
    return {"nodeId": node.id, "type": rng.choice(types)}


def _step(rng: random.Random, node: Node) -> dict[str, Any]:
    verb = rng.choice(FITTING_VERBS.get(node.kind, ("click", "focus")) if rng.random() < 0.82 else VERBS)
    step = {"nodeId": node.id, "action": verb}
    value = _value(rng, node, verb)
    return step if value is None else {**step, "value": value}


def _value(rng: random.Random, node: Node, verb: str) -> object:
    if verb in ("fill", "select", "check", "upload") and rng.random() < 0.04:
        return rng.choice(values.WRONG_SHAPES)
    match verb:
        case "select" if rng.random() < 0.2:
            return rng.choices(node.values, k=rng.choice((0, 2)))
        case "fill" | "select":
            return rng.choice(node.values)
        case "check":
            return rng.choice((True, True, False, False, None, "true", "false", "yes"))
        case "upload":
            return rng.choice(values.FILES) if rng.random() < 0.6 else rng.sample(values.FILES, rng.randint(0, 2))
        case "navigate" if node.kind != "a":
            return rng.choice((*values.TARGETS, *values.OTHER_SCHEMES, values.UNPARSABLE))
    return None
