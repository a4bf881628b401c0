"""Real pages, without their scripts or any address on another host."""

import random
import re
from pathlib import Path

from wci_sim import parse_html

LARGEST_PAGE = 1_000_000
FETCHING = "script, object, embed, base, meta[http-equiv], meta[charset]"
OUTSIDE_SHEETS = "link:not([rel=stylesheet]), link[href*='//']"
LISTENER = re.compile(rb' on[a-z]+="[^"]*"')
ORIGIN_START = re.compile(rb"(?:/*https?:)?//+(?=[\w-]+[.:/])", re.IGNORECASE)


def made_local(data):
    """`https://host/path` becomes `/host/path`."""
    return ORIGIN_START.sub(b"/", data)


def self_contained(page, *, keeps_sheets):
    document = parse_html(page)
    for element in document.query_selector_all(f"{FETCHING}, {OUTSIDE_SHEETS if keeps_sheets else 'link'}"):
        element.remove()
    for frame in document.query_selector_all("iframe, frame"):
        frame.remove_attribute("src")
        frame.remove_attribute("srcdoc")
    return made_local(LISTENER.sub(b"", document.serialize().encode("utf-8-sig")))


def draw_site(folder, count, seed):
    """Gives pages and style sheets by path. Pages are spread over the folder's packages, so no one style decides."""
    packages = {}
    for path in sorted(folder.rglob("*.html")):
        if path.is_file() and 2000 < path.stat().st_size < LARGEST_PAGE and b" data-wci-id" not in path.read_bytes():
            packages.setdefault(path.relative_to(folder).parts[0], []).append(path)
    weighted = [(path, len(paths) ** -0.5) for paths in packages.values() for path in paths]
    draw = random.Random(seed).random
    chosen = [path for path, _ in sorted(weighted, key=lambda each: -(draw() ** (1 / each[1])))[:count]]
    pages = {path: self_contained(path.read_bytes(), keeps_sheets=True) for path in chosen}
    sheets = {path: made_local(path.read_bytes()) for path in filter(Path.is_file, folder.rglob("*.css"))}
    return [
        {f"/{path.relative_to(folder).as_posix()}": data for path, data in each.items()} for each in (pages, sheets)
    ]
