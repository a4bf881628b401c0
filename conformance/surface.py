"""Compare the globals and prototypes that a page sees here with Chromium's: `python -m conformance.surface`."""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from benchmarks.chromium import chromium
from wci_sim import Session

# A secure context, so that Chromium shows all that it has.
URL = "http://localhost/"
PAGE = """<!doctype html><body><pre></pre><script>{
  const names = (object) => Object.getOwnPropertyNames(object);
  // A prototype that is no interface's own counts with the one that inherits from it.
  function members(prototype) {
    const above = Object.getPrototypeOf(prototype);
    const isInterface = !above || window[above.constructor?.name]?.prototype === above;
    return [...names(prototype), ...(isInterface ? [] : members(above))];
  }
  const found = { window: names(window) };
  for (const name of found.window) {
    const value = window[name];
    if (typeof value === "function" && /^[A-Z]/.test(name) && value.prototype) {
      found[name] = [...members(value.prototype), ...names(value).filter((each) => !(each in Function))];
    }
  }
  for (const name of ["CSS", "console", "crypto", "history", "location", "navigator", "performance", "screen"]) {
    found[name] = [];
    for (let each = window[name]; each && each !== Object.prototype; each = Object.getPrototypeOf(each)) {
      found[name].push(...names(each));
    }
  }
  document.querySelector("pre").textContent = JSON.stringify(found);
}</script>"""

Surface = dict[str, list[str]]


def ours() -> Surface:
    with Session({"/": PAGE}, scripts=True, base_url=URL) as session:
        session.open()
        if session.scripts.errors:
            raise SystemExit(f"the survey failed: {session.scripts.errors[0]}")
        return json.loads(session.document.query_selector("pre").text_content)


def chromiums() -> Surface:
    with chromium() as browser:
        page = browser.new_page()
        page.route("**", lambda route: route.fulfill(content_type="text/html", body=PAGE))
        page.goto(URL)
        return json.loads(page.inner_text("pre"))


def mentions(folders: list[Path]) -> Counter[str]:
    """In how many of the folders' subfolders a script has each name."""
    counts = Counter[str]()
    for library in (each for folder in folders for each in folder.iterdir() if each.is_dir()):
        scripts = (path.read_text("utf-8", "replace") for path in library.rglob("*.js"))
        counts.update({name for script in scripts for name in re.findall(r"(?<=\.)[a-z]\w+|\b[A-Z]\w+", script)})
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="list only what the builds in these folders mention")
    parser.add_argument("--least", type=int, default=1, help="how many of the builds must mention a name")
    arguments = parser.parse_args()
    here, there, counts = ours(), chromiums(), mentions(arguments.folders)
    shared = [name for name in there if name in here]
    for name in shared:
        missing = sorted(set(there[name]) - set(here[name]))
        if missing := [each for each in missing if not arguments.folders or counts[each] >= arguments.least]:
            print(f"{name} lacks: {' '.join(missing)}")
    for name in shared:
        if extra := sorted(set(here[name]) - set(there[name])):
            print(f"{name} has, where Chromium has not: {' '.join(extra)}")
    have, total = (sum(len(set(side[name]) & set(there[name])) for name in shared) for side in (here, there))
    print(f"{len(shared)} of Chromium's {len(there)} interfaces are here, with {have} of their {total} members")


if __name__ == "__main__":
    main()
