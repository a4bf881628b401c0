"""Asks Chromium what each property's values can be made of, and rewrites `wci_sim/dom/css/properties.txt`.

    python -m conformance.styles.record_values [FILE...]

It tries the table's own properties and keywords, the properties that Chromium lists, and every word in the files.
"""

import json
import re
import shutil
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from conformance.chromium import launch
from wci_sim.dom.css import values
from wci_sim.dom.css.properties import WIDE_KEYWORDS

TABLE = Path(values.__file__).with_name("properties.txt")
NUMBERS = {"angle": "9deg", "integer": "2", "length": "2px", "number": "1.5", "percentage": "9%", "time": "2s"}
TYPES = {
    "0": "0",
    "<custom-ident>": "anything",
    "<dashed-ident>": "--anything",
    "<hex>": "#123",
    "<line-names>": "[a]",
    "<string>": '"abcd"',
    "<flex>": "1fr",
    "<resolution>": "1x",
    **{f"<{sign}{kind}>": sign + sample for sign in ("", "-") for kind, sample in NUMBERS.items()},
}
FUNCTIONS = """
    anchor(top) anchor-size(width) blur(1px) brightness(1) calc-size(auto,size) circle(1px) color(srgb_0_0_0)
    color-mix(in_srgb,red,red) conic-gradient(red,red) contrast(1) contrast-color(red) counter(a) counters(a,'.')
    cubic-bezier(0,0,1,1) drop-shadow(1px_1px) ellipse(1px_1px) fit-content(1px) grayscale(1) hsl(0_0%_0%) hsla(0_0%_0%)
    hue-rotate(1deg) hwb(0_0%_0%) image(red) image-set(url(a)_1x) inset(1px) invert(1) lab(0_0_0) lch(0_0_0)
    light-dark(red,red) linear(0,1) linear-gradient(red,red) matrix(1,0,0,1,0,0)
    matrix3d(1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1) minmax(1px,2px) oklab(0_0_0) oklch(0_0_0) opacity(1) paint(a) path('M0_0')
    perspective(1px) polygon(0_0) radial-gradient(red,red) ray(1deg) rect(0_0_0_0) repeat(2,1px)
    repeating-conic-gradient(red,red) repeating-linear-gradient(red,red) repeating-radial-gradient(red,red) rgb(0_0_0)
    rgba(0_0_0) rotate(1deg) rotate3d(1,1,1,1deg) rotatex(1deg) rotatey(1deg) rotatez(1deg) saturate(1) scale(1)
    scale3d(1,1,1) scalex(1) scaley(1) scalez(1) scroll(root) sepia(1) shape(from_0_0,close) sibling-count(_)
    sibling-index(_) skew(1deg) skewx(1deg) skewy(1deg) steps(2) superellipse(1) translate(1px) translate3d(0,0,0)
    translatex(0) translatey(0) translatez(0) url(a) view(block) xywh(0_0_0_0) -webkit-cross-fade(url(a),url(a),1%)
    -webkit-gradient(linear,0_0,0_0) -webkit-image-set(url(a)_1x) -webkit-linear-gradient(red,red)
    -webkit-radial-gradient(red,red)
"""
SEVERAL = "X X|X, X|X / 1|X / 1px|X 1px|1px X|X 1px 1px|X 1|X center|X baseline|X 1px serif|x X"
PROBE = """((name, parts, several) => {
  const takes = (value) => CSS.supports(name, value);
  const alone = Object.keys(parts).filter((part) => takes(parts[part]));
  const others = [alone[0], alone.at(-1), alone[alone.length >> 1]].filter(Boolean).map((part) => parts[part]);
  const forms = [...several.split("|"), ...others.flatMap((other) => [`X ${other}`, `${other} X`])];
  const joins = (part) => forms.some((form) => takes(form.replaceAll("X", parts[part])));
  const hasSeveral = [...alone, "<length>", "<integer>", "safe"].some(joins);
  return [alone, hasSeveral ? Object.keys(parts).filter((part) => !alone.includes(part) && joins(part)) : null];
})"""
LISTED = (
    "Object.keys(document.body.style).map((name) => name.replace(/[A-Z]|^(?=webkit)/g, (c) => `-${c.toLowerCase()}`))"
)
SHARED = ("color", "background-image")
"""Many properties take all that these do."""


def record(files: list[str]) -> None:
    texts = [path.read_text("latin-1").lower() for path in (TABLE, *map(Path, files))]
    words = sorted({word for text in texts for word in re.findall(r"-?[a-z][a-z0-9-]*", text)} - WIDE_KEYWORDS)
    functions = {each.partition("(")[0] + "()": each.replace("_", " ") for each in FUNCTIONS.split()}
    with launch(shutil.which("chromium") or "chromium") as chromium:
        chromium.evaluate(f"void (window.parts = {json.dumps(TYPES | functions | {word: word for word in words})})")
        names = chromium.evaluate(
            f"[...{json.dumps(words)}, ...{LISTED}].filter((name) => CSS.supports(name, 'unset'))"
        )
        found = {
            name: chromium.evaluate(f"{PROBE}('{name}', parts, {json.dumps(SEVERAL)})") for name in sorted({*names})
        }
    entries = defaultdict(list)
    for name in sorted(found, key=lambda name: name not in SHARED):
        alone, more = found[name]
        shared = {} if name in SHARED else {each: set(found[each][0]) for each in SHARED}
        text = _shortened(set(alone), shared)
        if more is not None:
            text += " & " + _shortened(set() if "<custom-ident>" in alone and not more else set(more), shared)
        entries[text.strip()].append(name)
    lines = (f"{' '.join(names)}: {text};" for text, names in entries.items())
    TABLE.write_text(
        "".join(textwrap.fill(line, 120, subsequent_indent="  ", break_on_hyphens=False) + "\n" for line in lines)
    )


def _shortened(parts: set[str], shared: dict[str, set[str]]) -> str:
    covered = {name: each for name, each in shared.items() if each <= parts}
    parts = parts.difference(*covered.values()) | {f"@{name}" for name in covered}
    if "<custom-ident>" in parts:
        parts = {each for each in parts if each[0] in "<@0" or each[-1] == ")"}
    return " ".join(sorted(parts))


if __name__ == "__main__":
    record(sys.argv[1:])
