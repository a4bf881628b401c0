"""Distillers as a user might write them, which workers import by name."""

import json
import os
import re
import time
from pathlib import Path

from wci_sim import WciDistiller, prune_dom
from wci_sim.corpus import own_distillers

# A test's monkeypatch does not reach the workers.
if "CALL_SECONDS" in os.environ:
    own_distillers.CALL_SECONDS = float(os.environ["CALL_SECONDS"])


def ids(document):
    return " ".join(node.id for node in prune_dom(document, max_nodes=None))


def escaped_ids(document):
    return json.dumps(ids(document).split())


def markdown(document, max_tokens=None):
    return WciDistiller(max_nodes=None, max_tokens=max_tokens).distil_markdown(document)


def first_ids(document, max_tokens):
    return " ".join(ids(document).split()[: max_tokens // 100])


def unruly(document):
    print("a line that must not reach the parent's pipe")
    document.body.text_content = ""
    match document.title:
        case "die":
            os._exit(1)
        case "raise":
            raise KeyError("no such thing")
        case "hang":
            re.match("(a+)+b", "a" * 99)
        case "none":
            return None
        case "wait":
            while Path(os.environ["WAIT_WHILE"]).exists():
                time.sleep(0.02)
    return "b0"


def numbered(document):
    """Knows the nodes by numbers of its own."""
    labels = {node.id: f"[{number}]" for number, node in enumerate(prune_dom(document, max_nodes=None))}
    return " ".join(labels.values()), labels


def claims(document, name, url):
    return f"{name} {url}", [document.title]


def prose(document):
    return json.dumps(document.body.text_content)
