"""The pages of cases/, each with what it logged in Chromium. `python -m tests.scripts.recorded CHROMIUM` records again.

A case is `== name`, a page, `--`, and the console's lines. The page has `log(...)`, and `$` for `querySelector`.
"""

import json
import re
import sys
from pathlib import Path

FILES = sorted(Path(__file__).with_name("cases").glob("*.txt"))
SECONDS = 0.3

_CASE = re.compile(r"^== (.*)\n((?:.*\n)*?)--\n((?:(?!== ).*\n)*)", re.MULTILINE)
_HEAD = """<!doctype html><script>
function log(...values) { console.log(JSON.stringify(values, (_, each) => each?.nodeName ?? each).slice(1, -1)) }
function attempt(run) { try { return run() } catch (error) { return error.name } }
function $(selector) { return document.querySelector(selector) }
</script>"""
_RESOURCES = {
    "/one.js": ("text/javascript", "log('one', document.readyState, document.currentScript.getAttribute('src'))"),
    "/two.js": ("text/javascript", "log('two', document.readyState)"),
    "/lib/echo.js": ("text/javascript", "onmessage = ({ data }) => postMessage(eval(data))"),
    "/lib/seven.js": ("text/javascript", "var seven = 7"),
    "/lib/main.js": ("text/javascript", "import { url } from './part.js'; await 0; postMessage(url)"),
    "/lib/part.js": ("text/javascript", "export const { url } = import.meta"),
    "/dot.svg": ("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
    "/data.json": ("application/json", '{"name": "Zoë"}'),
}


def read(file):
    return [(name, page, logged.strip().splitlines()) for name, page, logged in _CASE.findall(file.read_text("utf-8"))]


def answer(page, method, path, content_type, body):
    """The status, type and text that the site has for a request."""
    if path == "/":
        return 200, "text/html; charset=utf-8", _HEAD + page
    if path == "/echo":
        echo = json.dumps([method, content_type, body.decode()])
        return 200, "application/json", re.sub(r"WebKitFormBoundary\w+", "", echo)
    return (200, *_RESOURCES[path]) if path in _RESOURCES else (404, "text/plain", "no")


def _logged_in(browser, page):
    def serve(route):
        request = route.request
        path = request.url.removeprefix("http://site.test").partition("?")[0]
        sent = request.headers.get("content-type"), request.post_data_buffer or b""
        status, content_type, text = answer(page, request.method, path, *sent)
        route.fulfill(status=status, content_type=content_type, body=text)

    lines = []
    with browser.new_context(timezone_id="UTC", locale="en-US") as context:
        context.route("http://site.test/**", serve)
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "log" and lines.append(message.text))
        tab.goto("http://site.test/")
        tab.wait_for_timeout(SECONDS * 3000)
    return "".join(f"{line}\n" for line in lines)


if __name__ == "__main__":
    from benchmarks.chromium import chromium

    with chromium(sys.argv[1]) as browser:
        for file in map(Path, sys.argv[2:] or FILES):
            cases = [f"== {name}\n{page}--\n{_logged_in(browser, page)}" for name, page, _ in read(file)]
            file.write_text("\n".join(cases), "utf-8")
