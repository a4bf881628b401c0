"""Generate a corpus of annotated pages: python corpora/generate.py OUT --pages N --seed S.

OUT is a new folder, or a .jsonl or .jsonl.gz file with `id` and `html` fields.
"""

import argparse
import gzip
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

NOUNS = (
    "invoice", "order", "ticket", "booking", "report", "parcel", "course", "device", "project", "recipe", "policy",
    "listing", "permit", "playlist", "backup", "voucher", "café menu", "Bestellung", "заказ", "予約",
)  # fmt: skip
ADJECTIVES = ("open", "recent", "shared", "archived", "weekly", "draft", "urgent", "pending", "saved", "overdue")
VERBS = ("Approve", "Export", "Archive", "Share", "Renew", "Cancel", "Duplicate", "Print", "Review", "Assign")
INPUT_TYPES = ("text", "text", "text", "email", "number", "date", "tel", "url", "search", "password")
SENTENCES = tuple(
    sentence.format(f"{adjective} {noun}")
    for adjective in ADJECTIVES
    for noun in NOUNS
    for sentence in (
        "Each {} stays on this page for thirty days.",
        "Changes to the {} are <strong>saved at once</strong> &amp; shown to the whole team.",
        "Ask the owner of the {} if something looks wrong.",
    )
)
STYLE_RULES = tuple(
    f".{block}--{adjective}{{display:flex;gap:{gap}px;padding:{gap}px 16px;border:1px solid #d{gap}e;color:#123}}"
    for block in ("card", "field", "row", "menu", "panel", "button")
    for adjective in ADJECTIVES
    for gap in range(2, 10)
)
ICON = '<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="M2 8h12M8 2v12" stroke="#456"/></svg>'


class Page:
    """One page, written section by section until it has its share of nodes."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.nodes = 0

    def html(self) -> str:
        rng = self.rng
        wanted = min(rng.lognormvariate(4.38, 0.5), 600)
        title = self.subject().capitalize()
        header = self.menu("header")
        kinds = rng.choices((self.form, self.table, self.cards, self.article), k=3)
        sections: list[str] = []
        while not sections or self.nodes < wanted:
            sections.append(rng.choice(kinds)())
        style = "\n".join(rng.choices(STYLE_RULES, k=rng.randint(20, 310)))
        return (
            f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>\n'
            f"<style>{style}</style></head>\n<body>{header}\n<main><h1>{title}</h1>\n{''.join(sections)}</main>\n"
            f"{self.menu('footer')}</body></html>\n"
        )

    def subject(self) -> str:
        return f"{self.rng.choice(ADJECTIVES)} {self.rng.choice(NOUNS)}"

    def prose(self, most: int) -> str:
        return f'<p class="text text--muted">{" ".join(self.rng.choices(SENTENCES, k=self.rng.randint(1, most)))}</p>'

    def node(self, role: str, desc: str, priority: int, action: str = "", state: str = "") -> str:
        """Return the attributes that make an element the page's next node."""
        self.nodes += 1
        return (
            f'data-wci-id="{role}-{self.nodes}" data-wci-role="{role}" data-wci-desc="{desc}" '
            f'data-wci-priority="{priority}"'
            + (f' data-wci-action="{action}"' if action else "")
            + (f" data-wci-state='{state}'" if state else "")
        )

    def link(self, priority: int) -> str:
        subject = self.subject()
        node = self.node("nav", f"Go to the {subject}", priority, "navigate")
        return f'<a class="link link--plain" href="/items/{self.nodes}" {node}>{ICON}<span>{subject}</span></a>'

    def button(self, subject: str, priority: int, kind: str = "button") -> str:
        verb = self.rng.choice(VERBS)
        node = self.node("action", f"{verb} the {subject}", priority, "click")
        return f'<button class="button button--small" type="{kind}" {node}>{ICON}<span>{verb}</span></button>'

    def control(self) -> str:
        subject, name, kind = self.subject(), f"field{self.nodes}", self.rng.random()
        if kind < 0.2:
            choices = self.rng.sample(ADJECTIVES, self.rng.randint(2, 7))
            node = self.node("form", f"Kind of {subject}", 2, "select", f'{{"value":"{choices[0]}"}}')
            options = "".join(f'<option value="{choice}">{choice.title()}</option>' for choice in choices)
            control = f"<select name=\"{name}\" {node} data-wci-options='{json.dumps(choices)}'>{options}</select>"
        elif kind < 0.4:
            node = self.node("form", f"Include the {subject}", 3, "check", '{"checked":false}')
            control = f'<input type="checkbox" name="{name}" {node}>'
        elif kind < 0.5:
            node = self.node("form", f"Notes on the {subject}", 3, "fill", '{"value":""}')
            control = f'<textarea name="{name}" rows="4" {node}></textarea>'
        else:
            node = self.node("form", f"Detail of the {subject}", 2, "fill", '{"value":""}')
            required = " required data-wci-required" if kind > 0.85 else ""
            control = f'<input type="{self.rng.choice(INPUT_TYPES)}" name="{name}" {node}{required}>'
        return f'<div class="field"><label><span class="field__label">{subject}</span>{control}</label></div>\n'

    def menu(self, tag: str) -> str:
        node = self.node("landmark", f"Links in the {tag}", 4)
        items = "".join(f'<li class="menu__item">{self.link(4)}</li>\n' for _ in range(self.rng.randint(3, 9)))
        return f'<{tag} {node}><nav><ul class="menu">{items}</ul></nav></{tag}>'

    def form(self) -> str:
        subject = self.subject()
        node = self.node("landmark", f"Edit the {subject}", 2)
        controls = "".join(self.control() for _ in range(self.rng.randint(3, 14)))
        submit = self.button(subject, 1, "submit")
        return f'<form method="post" action="/save" {node}><h2>{subject}</h2>{self.prose(4)}{controls}{submit}</form>\n'

    def table(self) -> str:
        node = self.node("landmark", f"Table of each {self.subject()}", 3)
        rows = "".join(self.row() for _ in range(self.rng.randint(3, 12)))
        head = "<tr><th>Name</th><th>Notes</th><th>Total</th><th>Actions</th></tr>"
        return f'<table class="table" {node}><thead>{head}</thead><tbody>{rows}</tbody></table>\n'

    def row(self) -> str:
        subject, total = self.subject(), self.rng.randrange(10_000)
        node = self.node("status", f"Total of the {subject}", 3, state=f'{{"total":{total}}}')
        return (
            f'<tr class="row"><th scope="row">{subject}</th><td>{self.prose(2)}</td><td {node}>{total}</td>'
            f'<td class="row__actions">{self.button(subject, 3)}</td></tr>\n'
        )

    def cards(self) -> str:
        node = self.node("landmark", f"Cards for each {self.subject()}", 3)
        cards = "".join(
            f'<div class="card"><img src="/images/{self.nodes}.jpg" alt="" loading="lazy"><div class="card__body">'
            f"<h3>{self.link(3)}</h3>{self.prose(3)}{self.button(self.subject(), 2)}</div></div>\n"
            for _ in range(self.rng.randint(2, 9))
        )
        return f'<section class="panel" {node}><div class="panel__grid">{cards}</div></section>\n'

    def article(self) -> str:
        node = self.node("landmark", f"About the {self.subject()}", 4)
        subjects = [self.subject() for _ in range(self.rng.randint(2, 6))]
        parts = "".join(
            f"<h2 {self.node('display', f'Section on the {subject}', 5)}>{subject}</h2>{self.prose(9)}{self.link(4)}\n"
            for subject in subjects
        )
        return f"<article {node}>{parts}</article>\n"


def generate(count: int, seed: int) -> Iterator[tuple[str, str]]:
    """Yield (id, html). Each page has its own stream, so a small corpus is the start of a larger one."""
    for number in range(count):
        yield f"page-{number:06}", Page(random.Random(f"{seed}/{number}")).html()


def write(pages: Iterable[tuple[str, str]], out: Path) -> None:
    """Write the pages to a folder or to JSON Lines, never over an existing file."""
    if not out.name.endswith((".jsonl", ".jsonl.gz")):
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise FileExistsError(f"{out} is not empty")
        for name, html in pages:
            (out / f"{name}.html").write_bytes(html.encode())
        return
    out.parent.mkdir(parents=True, exist_ok=True)
    with gzip.GzipFile(out, "xb", compresslevel=1, mtime=0) if out.suffix == ".gz" else out.open("xb") as file:
        file.writelines(json.dumps({"id": name, "html": html}).encode() + b"\n" for name, html in pages)


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate a corpus of annotated pages.")
    parser.add_argument("out", type=Path, help="a new folder, or a .jsonl or .jsonl.gz file")
    parser.add_argument("--pages", type=int, default=100, help="how many pages (default: 100)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same pages (default: 0)")
    args = parser.parse_args()
    if args.pages < 1:
        parser.error("--pages must be at least 1")
    try:
        write(generate(args.pages, args.seed), args.out)
    except OSError as error:
        parser.exit(2, f"cannot write the corpus: {error}\n")


if __name__ == "__main__":
    main()
