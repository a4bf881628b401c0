"""Generated locators on saved pages: ours must find the elements that Playwright's find."""

import json
import random
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
from playwright.sync_api import Page

from conformance.chromium import Chromium
from wci_sim import Locator, Session
from wci_sim.session.locator_text import read_locator

_PER_PAGE = 20
_HEADERS = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": "script-src 'none'"}
_ARIA_LINE = re.compile(r'^ *- \'?(\w+)(?: ("(?:[^"\\]|\\.)*"))?', re.MULTILINE)
_FACTS = """() => [...document.body.querySelectorAll('*:not(script, style, noscript)')].map(each => ({
    tag: each.localName.replace(':', '\\\\:'), classes: [...each.classList].map(CSS.escape), text: each.textContent,
    label: each.getAttribute('aria-label') || each.labels?.[0]?.textContent, title: each.getAttribute('title'),
    placeholder: each.getAttribute('placeholder'), alt_text: each.getAttribute('alt'),
    parent: each.parentElement.localName.replace(':', '\\\\:'),
}))"""
_PLACES = "found => { const all = [...document.querySelectorAll('*')]; return found.map(each => all.indexOf(each)) }"


def check_locators(chromium: Chromium, folder: Path, seed: int, count: int) -> int:
    paths, chance = sorted(folder.rglob("*.html")), random.Random(seed)
    if not paths:
        raise click.UsageError(f"{folder} holds no .html files")
    failed = matching = 0
    for start in range(0, count, _PER_PAGE):
        path = chance.choice(paths)
        html = path.read_text("utf-8-sig", "replace")
        page = chromium.show(html, _HEADERS)
        with Session({"/": html.encode("utf-8-sig")}, styles=True, context=False) as session:
            session.open("/")
            places = {element: at for at, element in enumerate(session.document.query_selector_all("*"))}
            for _, text in zip(range(min(_PER_PAGE, count - start)), _locators(page, chance), strict=False):
                expected = read_locator(text, page).evaluate_all(_PLACES)
                found = [places[each] for each in read_locator(text, Locator(session)).elements()]
                matching += bool(expected)
                if found != expected:
                    failed += 1
                    click.echo(f"{path.name}: {text}: Playwright finds {len(expected)}, wci_sim {len(found)}")
                    at = min({*found} ^ {*expected}, default=found and found[0])
                    click.echo(f"  {page.locator('*').nth(at).evaluate('each => each.outerHTML')[:300]!r}")
    click.echo(f"Locators for which Playwright finds something: {matching}")
    return failed


def _locators(page: Page, chance: random.Random) -> Iterator[str]:
    """Made only from what Playwright and Chromium say of the page."""
    names: dict[str, list[str]] = {}
    for role, name in _ARIA_LINE.findall(page.locator("html").aria_snapshot()):
        if role not in ("iframe", "text"):
            names.setdefault(role, []).append(json.loads(name.replace("''", "'").replace("\\x", "\\u00") or '""'))
    facts: list[dict[str, Any]] = page.evaluate(_FACTS)

    wanted = partial(_wanted, chance)

    def link() -> str:
        kind = chance.choice(["role"] * 5 + ["text", "text", "css", "css", "label", "placeholder", "title", "alt_text"])
        if kind == "role":
            name = chance.choice(names[role := chance.choice(sorted(names))])
            level = f", level={chance.randint(1, 3)}" * (role == "heading" and chance.random() < 0.3)
            return f"get_by_role({role!r}{', ' + wanted(name, 'name=') if name else ''}{level})"
        if kind == "css":
            fact = chance.choice(facts)
            own = ".".join([fact["tag"], *fact["classes"][:1]])
            selector = chance.choice([own, f"{fact['parent']} > {own}", f"div {own}", f"{own} + *"])
            return f"locator({selector!r})"
        texts = [text for fact in facts if (text := fact[kind]) and text.strip() and len(text) < 200]
        return f"get_by_{kind}({wanted(chance.choice(texts))})" if texts else link()

    while True:
        text, way = link(), chance.random()
        if way < 0.2:
            text = f"locator({chance.choice(['div', 'ul', 'li', 'form', 'body'])!r}).{text}"
        elif way < 0.3:
            text = f"get_by_role('listitem').filter({chance.choice(['has', 'has_not'])}={text})"
        elif way < 0.4:
            said = wanted(chance.choice(facts)["text"][:60], may_be_exact=False)
            text += f".filter({chance.choice(['has_text', 'has_not_text'])}={said})"
        yield text + chance.choice([""] * 7 + [".first", ".last", ".nth(1)"])


def _wanted(chance: random.Random, text: str, keyword: str = "", *, may_be_exact: bool = True) -> str:
    words, way = text.split() or ["nothing"], chance.random()
    if way < 0.35 and may_be_exact:
        return f"{keyword}{' '.join(words)!r}, exact=True"
    part = words[(first := chance.randrange(len(words))) : first + 3]
    if way > 0.85:
        source = re.sub(r"\W", ".", part[0])  # Playwright cannot take every sign in a pattern.
        return f"{keyword}re.compile({'(?i)' + source!r})"
    return f"{keyword}{chance.choice([str, str.lower])(' '.join(part))!r}"
