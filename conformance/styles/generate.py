"""Cases in which rules compete: a few names for many elements, and every way of ranking a rule."""

from itertools import count
from random import Random
from urllib.parse import quote

from conformance.cases import Case

CLASSES = ("a", "b", "c", "md:d")
CONTAINERS = ("div", "div", "span", "section", "nav", "label", "fieldset", "details", "dialog", "pre", "x-box")
LEAVES = ("input type=checkbox", "input type=radio name=r", "input required placeholder=x", "input type=hidden", "br")
ATTRIBUTES = {
    "data-state": ("open", "closed", "OPEN"),
    "disabled": ("",),
    "hidden": ("", "", "until-found"),
    "open": ("",),
    "part": ("p", "p q"),
    "popover": ("manual",),
    "slot": ("one",),
}
WIDE = ("inherit", "initial", "unset", "revert", "revert-layer", "revert-rule", "bogus", "var(--x)", "var(--y, none)")
VALUES = {
    "display": (
        *["none"] * 6,
        *("block", "inline", "flex", "inline-block", "contents", "grid", "inline flex", "list-item", "table-cell"),
        "NONE",
    ),
    "visibility": ("hidden", "hidden", "visible", "visible", "collapse"),
    "content-visibility": ("hidden", "visible"),
    "cursor": ("pointer", "default", "url(data:,) 1 1, pointer", "handy"),
    "white-space": ("pre", "normal", "pre-line", "nowrap"),
    "position": ("absolute", "relative"),
    "float": ("left", "none"),
    "all": ("unset", "revert", "initial", "revert-layer"),
    "--x": ("none", "block", "hidden", "var(--y)", "var(--z, flex)", " "),
    "--y": ("none", "visible", "pointer", "var(--x)"),
    "container": ("box / inline-size", "box other / size", "other", "none"),
    "container-type": ("inline-size", "size", "normal"),
}
WEIGHTS = (12, 6, 1, 2, 1, 1, 1, 1, 3, 2, 2, 2)
STATES = """checked disabled enabled focus focus-within empty first-child last-child only-child first-of-type root open
    modal popover-open invalid valid placeholder-shown defined required target any-link nth-child(odd) -moz-unknown
    nth-last-child(-n+2) nth-of-type(2) user-invalid before""".split()  # noqa: SIM905
CONDITIONS = (
    *("@media print", "@media screen", "@media (min-width: 768px)", "@media (max-width: 47.99em)"),
    *("@media not all and (min-width: 640px)", "@media (400px < width <= 80rem)", "@media (width > 1280px)"),
    *("@media (hover: hover) and (pointer: fine)", "@media (prefers-color-scheme: dark), (orientation: landscape)"),
    *("@media not (unknown: 1)", "@media (unknown) or (color)", "@media only screen and (min-aspect-ratio: 16/9)"),
    *("@media (max-width: calc(80em - 1px))", "@media screen and, (min-height: 720px)", "@media (monochrome)"),
    *("@media (-webkit-min-device-pixel-ratio: 2)", "@media (min-resolution: 96dpi)", "@media not print", "@media"),
    *("@media (prefers-reduced-motion)", "@media (forced-colors: none)", "@media screen and (min-width:0\\0)"),
    *("@supports (display: grid)", "@supports not (display: grid)", "@supports (display: bogus)", "@supports (a: b)"),
    *("@supports selector(:has(a))", "@supports (-moz-appearance: none) or (gap: 1px)", "@supports (--v: 1)"),
    *("@supports not selector(:-moz-any)", "@supports (top: 0) and (not (-ms-flex: 1))", "@unknown"),
    *("@layer", "@layer one", "@layer one", "@layer two", "@layer two", "@layer one.two"),
    *("@layer /* a */ one /* b */", "@layer one/**/.two", "@layer one two"),
)
# Each holds or fails whatever a container's size is, since nothing here is laid out.
CONTAINER_QUERIES = (
    *("(min-width: 0px)", "(width >= 0)", "(width > 99999px)", "not (inline-size > 99999px)", "(height >= 0px)"),
    *("box (width >= 0px)", "other (max-width: 99999px)", "box", "none (width >= 0px)", "(unknown) or (width >= 0)"),
    *("style(--x: none)", "style(--y)", "not style(--x: block)", "box style((--x: none) or (--y: none))"),
    *("style(--x: var(--y))", "(width >= 0px) and style(--y: none)", "box (width < 0px), other (width >= 0px)"),
)
MEDIA_FEATURES = {
    "width": ("768", "0", "80em", "1280px", "100vmax", "min(100px, 10em)", "clamp(1px, 200em, 90rem)", "50%", "-1px"),
    "height": ("calc(2 * 360px)", "calc(700 + 20px)", "100dvh", "45rem", "max(1in, 800px)", "720px 1px", "1deg"),
    "aspect-ratio": ("16/9", "16 / 10", "2", "1.5/1", "1/0", "-1/1", "calc(32 / 2) / 9"),
    "resolution": ("1", "1dppx", "2x", "96dpi", "calc(1x * 2)", "1px"),
    "color": ("8", "8.0", "1", "8px"),
    "grid": ("0", "1"),
    "hover": ("hover", "none", "bogus", "1"),
    "orientation": ("landscape", "portrait", "upright"),
    "prefers-color-scheme": ("light", "dark", "no-preference"),
    "scripting": ("enabled", "none"),
    "inline-size": ("1280px",),
    "device-pixel-ratio": ("1",),
}
SUPPORTS = {
    "color": ("red", "nonsense", "#12", "#1234", "oklch(0 0 0)", "red blue", "color-mix(in lab, red, red)", "1px"),
    "height": ("100dvh", "1", "0", "-1px", "1foo", "calc(1px + 2%)", "calc(1px + 2)", "-webkit-fill-available"),
    "padding": ("max(0px)", "env(safe-area-inset-top)", "constant(safe-area-inset-top)", "1px 2em", "auto"),
    "font": ("-apple-system-body", "menu", "bold 1em/2 Some Name, serif", "inherit"),
    "-webkit-appearance": ("none", "-apple-pay-button"),
    "position": ("sticky", "-webkit-sticky", "sticky !important"),
    "aspect-ratio": ("1 / 1", "1px"),
    "backdrop-filter": ("blur(2px)", "blur(2px) invert(1)", "fuzz(1)"),
    "grid-template-columns": ("subgrid", "masonry", "repeat(2, 1fr) [end]"),
    "justify-content": ("safe center", "safe", "space-evenly"),
    "transition": ("opacity 1s ease-in, top 2s", "1px"),
    "z-index": ("1", "1.5", "-1", "var(--x)"),
}
SUPPORTS_FUNCTIONS = (
    *("font-format(woff2)", "font-format(svg)", "font-tech(variations)", "font-tech(color-svg)", "at-rule(@scope)"),
    *("at-rule(@nonsense)", "selector(::-webkit-scrollbar)", "selector(::-webkit-bogus)", "selector(:is(a, :bogus))"),
)
SYNTAXES = (
    "*",
    "*",
    "<custom-ident>",
    "none | block",
    "<length>",
    "none | hidden | <color>",
    "<custom-ident>+",
    "<no>",
)
ACROSS_TREES = (
    *(":host", ":host({})", ":host {}", ":host({}) > {}", ":host-context({})", ":host-context({}) {}"),
    *("::slotted(*)", "::slotted({})", "{}::slotted({})", "::part(p)", "{}::part(q p)", "::part(p):focus"),
)
NOISE = (
    *("/* } */", "@layer two, one;", "@font-face { font-family: x }", '.z { content: "}" }', "@charset 'x';", ";"),
    *("@keyframes k { to { display: none } }", ".z { background: url(data:,a;}/*b) }", "<!--", "}", ".z { x: [}] }"),
)


def generate_case(seed: int, number: int) -> Case:
    return {"name": f"styles/{seed}-{number}", **_Maker(Random(f"{seed}-{number}")).case()}


class _Maker:
    def __init__(self, random: Random) -> None:
        self.random, self.pick = random, random.choice
        self.numbers = count()
        self.size = 20
        self.shadows = 2 * self.chance(0.25)
        self.has_shadows = bool(self.shadows)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def case(self) -> Case:
        body = self.markup(3)
        self.size = next(self.numbers)
        return {
            "html": ("" if self.chance(0.1) else "<!doctype html>") + body,
            "sheets": [self.sheet(2) for _ in range(self.random.randint(1, 2))],
            "changes": [self.change() for _ in range(self.random.randint(2, 6))],
        }

    def markup(self, depth: int) -> str:
        return "".join(self.element(depth) for _ in range(self.random.randint(1 + (depth == 3), 3)))

    def element(self, depth: int) -> str:
        number = next(self.numbers)
        classes = " ".join(self.random.sample((*CLASSES, "A"), self.random.randint(0, 2)))
        attributes = f" id=e{number} class='{classes}'"
        attributes += "".join(f" {name}='{self.pick(each)}'" for name, each in ATTRIBUTES.items() if self.chance(0.07))
        attributes += f" style='{self.declarations()}'" if self.chance(0.15) else ""
        if depth and self.chance(0.65):
            tag = self.pick(CONTAINERS)
            summary = f"<summary id=e{next(self.numbers)}>s{number}</summary>" if tag == "details" else ""
            if self.shadows and tag in ("div", "span", "x-box"):
                summary = self.shadow_tree(depth)
            return f"<{tag}{attributes}>t{number} {summary}{self.markup(depth - 1)}</{tag}>"
        if self.chance(0.5):
            return f"<{self.pick(LEAVES)}{attributes}>"
        tag = self.pick(("button", "a", "b"))
        return f"<{tag}{attributes} href=#>{self.pick(('', f'w{number} '))}</{tag}>"

    def shadow_tree(self, depth: int) -> str:
        self.shadows -= 1
        content = self.markup(depth - 1)
        for name in self.random.sample(("", "one"), self.random.randint(1, 2)):
            slot = f"<slot id=e{next(self.numbers)} name='{name}' class={self.pick(CLASSES)}>{self.markup(0)}</slot>"
            content = content.replace("</", slot + "</", 1) if self.chance(0.4) else content + slot
        return f"<template shadowrootmode=open><style>{' '.join(self.sheet(0))}</style>{content}</template>"

    def sheet(self, imports: int) -> list[str]:
        rules = [self.rule(2, is_nested=False) for _ in range(self.random.randint(2, 7))]
        if imports and self.chance(0.25):
            url = "data:text/css," + quote("\n".join(self.sheet(imports - 1)))
            target = self.pick((f"url({url})", f'"{url}"', f'url("{url}")'))
            options = ("", "", "layer", "layer(one)", "print", "layer(two) supports(display: flex) (min-width: 1px)")
            rules.insert(self.chance(0.1), f"@import {target} {self.pick(options)};")
        return rules

    def rule(self, depth: int, *, is_nested: bool) -> str:
        if not is_nested and self.chance(0.08):
            return self.pick(NOISE)
        if not is_nested and self.chance(0.06):
            return self.registration()
        if depth and self.chance(0.12):
            return self.scope(depth)
        if depth and self.chance(0.35):
            own = self.declarations() + ";" if is_nested and self.chance(0.5) else ""
            return f"{self.condition()} {{ {own} {self.rule(depth - 1, is_nested=is_nested)} }}"
        selectors = ", ".join(self.selector(2) for _ in range(1 + self.chance(0.25)))
        if self.has_shadows and not is_nested and self.chance(0.5):
            selectors = self.pick(ACROSS_TREES).format(self.compound(0), self.compound(0))
            selectors = selectors.replace(":empty", ".a")  # `:host-context()` sees Chromium's own slots too.
        if is_nested:
            negated = "& > {}" if self.has_shadows else ":not(&) > {}"  # Chromium lets that match a host.
            selectors = self.pick(("{}", "> {}", "& {}", "{} &", "&.a, {}", "+ {}", negated)).format(selectors)
        content = self.declarations()
        if depth and self.chance(0.15):
            content += f"; {self.rule(depth - 1, is_nested=True)} {self.declarations() if self.chance(0.4) else ''}"
        return f"{selectors} {{ {content} }}"

    def condition(self) -> str:
        roll, negation = self.random.random(), "not " * self.chance(0.3)
        if roll < 0.25:
            return f"@container {self.pick(CONTAINER_QUERIES)}"
        if roll < 0.4:
            name = self.pick(list(MEDIA_FEATURES))
            forms = ("{0}: {1}", "min-{0}: {1}", "max-{0}: {1}", "{0} >= {1}", "{1} < {0}", "{1} <= {0} <= {1}", "{0}")
            return f"@media {negation}({self.pick(forms).format(name, self.pick(MEDIA_FEATURES[name]))})"
        if roll < 0.55:
            name = self.pick(list(SUPPORTS))
            test = self.pick(SUPPORTS_FUNCTIONS) if self.chance(0.2) else f"({name}: {self.pick(SUPPORTS[name])})"
            return f"@supports {negation}{test}"
        return self.pick(CONDITIONS)

    def registration(self) -> str:
        descriptors = (
            f"syntax: '{self.pick(SYNTAXES)}'",
            f"inherits: {self.pick(('true', 'false'))}",
            f"initial-value: {self.pick(('none', 'none', 'hidden', 'block', '1px'))}",
        )
        return f"@property {self.pick(('--x', '--y'))} {{ {';'.join(d for d in descriptors if self.chance(0.9))} }}"

    def scope(self, depth: int) -> str:
        start = f"({self.selector(0)})" * self.chance(0.85)
        limit = f" to ({self.pick(('{}', '{}', ':scope > {}', '> {}')).format(self.compound(0))})" * self.chance(0.5)
        selector = self.pick(("{}", "{}", ":scope", ":scope > {}", "{} :scope", "&", "*")).format(self.compound(0))
        content = (f"{selector} {{ {self.declarations()} }}", self.rule(depth - 1, is_nested=True), self.declarations())
        return f"@scope {start}{limit} {{ {self.pick((content[0], *content))} }}"

    def declarations(self) -> str:
        names = self.random.choices(list(VALUES), WEIGHTS, k=self.random.randint(1, 2))
        values = (self.pick(WIDE if self.chance(0.2) and name != "all" else VALUES[name]) for name in names)
        return "; ".join(
            f"{name}:{value}{' !important' * self.chance(0.15)}" for name, value in zip(names, values, strict=True)
        )

    def selector(self, depth: int) -> str:
        text = self.compound(depth)
        while self.chance(0.35):
            text += self.pick((" ", " ", " > ", " + ", " ~ ")) + self.compound(depth)
        return text

    def compound(self, depth: int) -> str:
        tag = self.pick((*CONTAINERS, "input", "button", "*")) if self.chance(0.3) else ""
        text = tag + "".join(self.simple(depth) for _ in range((not tag) + self.chance(0.25)))
        # Chromium takes some of these for valid.
        return text.replace(":before:not(", ":not(").replace(":before", ":focus" if depth < 2 else ":before")

    def simple(self, depth: int) -> str:
        roll = self.random.random()
        if roll < 0.5:
            return "." + self.pick(CLASSES).replace(":", "\\:")
        if roll < 0.56:
            return f"#e{self.random.randrange(self.size)}"
        if roll < 0.66:
            return self.pick(("[hidden]", "[data-state]", "[data-state=open]", "[data-state=open i]", "[class*=md]"))
        if roll < 0.83 or not depth:
            return ":" + self.pick(STATES)
        opening = self.pick((":not(", ":not(", ":is(", ":where(", ":has(", ":has(> ", ":has(+ ", ":nth-child(1 of "))
        # Chromium lets a bare `:has()` match the host of its shadow tree.
        return (
            "[id]" * self.has_shadows
            + opening
            + ", ".join(self.selector(depth - 1) for _ in range(1 + self.chance(0.3)))
            + ")"
        )

    def change(self) -> list[str]:
        target, other = (f"e{self.random.randrange(self.size)}" for _ in range(2))
        name = self.pick(list(ATTRIBUTES))
        return self.pick(
            [
                *[["class", target, self.pick(CLASSES)]] * 5,
                ["set", target, name, self.pick(ATTRIBUTES[name])],
                ["set", target, "style", self.declarations()],
                ["unset", target, self.pick((name, "style", "class"))],
                *[["use", target]] * 3,
                ["focus", target],
                ["move", target, other],
                ["remove", target],
                ["sheet", "s0", self.rule(1, is_nested=False)],
                ["set", "s0", "media", self.pick(("print", "(min-width: 1px)"))],
            ]
        )
