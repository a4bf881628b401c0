"""Rewrites chromium.json from the `chromium` on PATH: python -m tests.dom.selectors.record (needs playwright)."""

import json
import shutil
from pathlib import Path
from random import Random

from tests.dom.selectors import generate

RECORDING = Path(__file__).with_name("chromium.json")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
# For each selector, the tree-order indexes of its matches, or null where it is refused.
QUERY = """selectors => {
    const all = [...document.querySelectorAll('*')];
    return selectors.map(selector => {
        try { return [...document.querySelectorAll(selector)].map(each => all.indexOf(each)) } catch { return null }
    });
}"""


def cases():
    random = Random(1)
    yield generate.EVERY_FEATURE, [*generate.TYPES, *generate.SIMPLE, *generate.STATES]
    for _ in range(12):
        yield generate.page(random), [generate.selector(random, depth=1 + count % 2) for count in range(60)]


def main():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        pages = []
        for markup, selectors in cases():
            tab = browser.new_page()
            tab.set_content(markup)
            pages.append({"html": markup, "matches": dict(zip(selectors, tab.evaluate(QUERY, selectors), strict=True))})
        lines = ",\n".join(json.dumps(page, separators=(",", ":")) for page in pages)
        RECORDING.write_text(f'{{"chromium": "{browser.version}", "pages": [\n{lines}\n]}}\n', encoding="utf-8")


if __name__ == "__main__":
    main()
