"""Tasks and agents as a user might write them, which workers import by name."""

import os
import random
import re
import time
from pathlib import Path

from wci_sim import Session
from wci_sim.tasks import Task

NAME = "tests.tasks.examples"


def start(seed):
    page = f"<p data-wci-id=code>予約 {seed} &lt;img src=x></p><a data-wci-id=next href=/next>Next</a>"
    session = Session({"/": page, "/next": "<p data-wci-id=done>Done"})
    session.open()
    return session


read = Task("read", "Which number?", start, lambda session, answer, seed: answer == str(seed))
move = Task("Move on/2", lambda seed: f"Go on ({seed}).", start, lambda session, answer: session.url.endswith("/next"))
tasks = [read, move]


def solver(messages):
    number = re.search(r"予約 (\d+)", messages[1]["content"])
    if number and "Go on" in messages[0]["content"]:
        return {"nodeId": "next", "action": "click"}
    return {"answer": number[1] if number else "done"}


def gambler(messages):
    if "Go on (2)" in messages[0]["content"]:
        while Path(os.environ.get("WAIT_WHILE", "nothing")).exists():
            time.sleep(0.02)
    return solver(messages) if random.random() < 0.6 else {"nodeId": "nxt", "action": "click"}


def deadly(messages):
    print("a line that must not reach the parent's pipe")
    return os._exit(1) if "Go on (1)" in messages[0]["content"] else solver(messages)
