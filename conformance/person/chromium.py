"""Runs a case with Chromium's real mouse and keyboard."""

import json
from collections.abc import Callable
from typing import Any

from playwright.sync_api import Page

from conformance.cases import DOCTYPE, PAGE_URL, Case, Outcome, served_page
from conformance.person.cases import EVENTS, FIELDS, heard, lines_of
from conformance.server import CaseServer

_OFF_THE_FRAME = (1275, 715)


class RealInput:
    def __init__(self, page: Page, server: CaseServer, run: Callable[[str], Any]) -> None:
        self._page, self._server, self._run = page, server, run
        server.serve_next(served_page({"html": ""}))
        run(f"await addFrame({json.dumps(PAGE_URL)}, 'person')")
        run("fillWindowWith(frames.person.frameElement)")
        self._has_pointed = False

    def observe(self, case: Case) -> Outcome:
        """The steps up to the first whose node lies under another, or that opens a select's own list."""
        if self._has_pointed:
            self._page.mouse.move(*_OFF_THE_FRAME)
        self._server.serve_next(None)
        view = f"await rewriteFrame(...{json.dumps([PAGE_URL, 'person', DOCTYPE + case['html']])})"
        self._run(f"void (window.recorder = new PersonRecorder({view}, ...{json.dumps([case, EVENTS, FIELDS])}))")
        steps, self._has_pointed, is_displaced = [], False, False
        for request in case["steps"]:
            plan = self._run(f"recorder.begin({json.dumps(request)})")
            if plan.get("isBeyondUs"):
                break
            self._act(request, plan)
            step = self._run("recorder.end()")
            if step.pop("hasOpenList"):
                self._page.keyboard.press("Escape")
                break
            if step.pop("isNearRichText"):  # Which text a click beside it reaches depends on layout.
                break
            presses = [event.split()[1] for event in step["events"] if event.startswith("pointerdown")]
            if request["action"] == "double_click" and (step["isDisplaced"] or len(set(presses)) > 1):
                break
            step["request"] = step["request"] and self._server.wait_for(step["request"])
            step["values"] |= {name: lines_of(*value) for name, value in step["values"].items() if type(value) is list}
            # When layout moves the page under a resting pointer, Chromium tells of that at some later frame.
            # And which elements the pointer crosses in rich text depends on the markup that editing has left.
            was_displaced, is_displaced = is_displaced, step.pop("isDisplaced") or step["isInEditedText"]
            # The release of a Tab that leaves the page goes to the harness's own.
            step["unheard"] = ["keyup"] * step.pop("hasLeft")
            if step.pop("isInListBox") and any(event.startswith("keypress") for event in step["events"]):
                step["unheard"] += ["input", "change"]
            if request["action"] == "fill" and len(request["value"]) > 1:
                step["unheard"].append("typing")
            is_displaced |= request["action"] in ("drag", "scroll")
            if was_displaced or is_displaced or "point" not in plan:
                step["unheard"].append("moves")
                is_displaced |= was_displaced and "point" not in plan
            step["events"] = heard(step["events"], step["unheard"])
            steps.append(step)
            # So does where a click there leaves the caret.
            if step.pop("isInEditedText") and "click" in request["action"]:
                break
        return {"steps": steps}

    def _act(self, request: dict[str, Any], plan: dict[str, Any]) -> None:
        keyboard, action = self._page.keyboard, request["action"]
        if "point" in plan:
            self._has_pointed = True
            self._point(action, plan)
        elif plan and action == "press":
            keyboard.press(request["value"])
        elif plan:
            if plan["selectsByKey"]:
                keyboard.press("Control+a")
            keyboard.type(request["value"]) if action == "fill" else keyboard.press("Delete")

    def _point(self, action: str, plan: dict[str, Any]) -> None:
        mouse, (x, y) = self._page.mouse, plan["point"]
        if "click" in action or action == "check":
            button = "right" if action == "right_click" else "left"
            mouse.click(x, y, button=button, click_count=2 if action == "double_click" else 1)
            return
        mouse.move(x, y)
        if action == "scroll":
            mouse.wheel(0, plan["distance"])
            self._run("await recorder.scrollingEnd()")
        elif action == "drag":
            mouse.down()
            end_x, end_y = plan["end"]
            for point in ((x - 16, y), (end_x - 1, end_y), (end_x, end_y)):
                mouse.move(*point)
            mouse.up()
