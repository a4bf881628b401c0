"""The report's plots, as inline SVG. Their colours come from its style sheet."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from wci_sim.corpus.totals import quantile

_COLOURS = 8
_SHAPES = (
    "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "M-.9-.9h1.8v1.8h-1.8z",
    "M0-1.2L1.15 .9H-1.15z",
    "M0-1.25L1.25 0 0 1.25-1.25 0z",
)
_WIDTH = 440
_MOST_DOTS = 80
_MOST_LARGE_DOTS = 250
_BINS = 56


class _LogScale:
    def __init__(self, values: Sequence[float], start: float, end: float, smallest: float = 1) -> None:
        self._smallest = smallest
        self._low, self._high = self._log(min(values)) - 0.15, self._log(max(values)) + 0.15
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        return self.start + (self._log(value) - self._low) / (self._high - self._low) * (self.end - self.start)

    def ticks(self) -> list[float]:
        span = self._high - self._low
        steps = (1,) if span > 2.9 else (1, 3) if span > 2 else (1, 2, 5) if span > 0.8 else (1, 1.5, 2, 3, 5, 7)
        values = [step * 10.0**power for power in range(math.floor(self._low), math.ceil(self._high)) for step in steps]
        return [value for value in values if self._low <= math.log10(value) <= self._high]

    def _log(self, value: float) -> float:
        return math.log10(max(value, self._smallest))


class Look(NamedTuple):
    """How one format is drawn. Neighbours differ in shape as well as in colour."""

    classes: str
    shape: str

    @classmethod
    def of_format(cls, number: int) -> "Look":
        return cls(f"c{number % _COLOURS}", _SHAPES[(number + number // _COLOURS) % len(_SHAPES)])

    @classmethod
    def of_reference(cls, number: int) -> "Look":
        return cls("reference", _SHAPES[number])

    def key(self) -> str:
        return f'<svg class="key {self.classes}" viewBox="-7 -7 14 14">{self.mark(0, 0, 4.5, "")}</svg>'

    def mark(self, x: float, y: float, size: float, tip: str) -> str:
        place = f"translate({x:.1f} {y:.1f}) scale({size:.1f})"
        return f'<path d="{self.shape}" transform="{place}">{tip and f"<title>{escape(tip)}</title>"}</path>'


def token_distribution(series: Mapping[str, Counter[int]], looks: Mapping[str, Look]) -> str:
    """A row for each name's pages by token count: a dot a page while they are few, else a histogram."""
    row_height = 46
    bottom = row_height * len(series)
    scale = _LogScale([extreme(counts) for counts in series.values() for extreme in (min, max)], 8, _WIDTH - 8)
    marks = list(_x_axis(scale, 0, bottom, "", "tokens a page"))
    for number, (name, counts) in enumerate(series.items()):
        base = row_height * (number + 1)
        median = quantile(counts, 0.5)
        shapes = _dots if counts.total() <= _MOST_DOTS else _histogram
        marks += [
            f'<g class="{looks[name].classes}">{"".join(shapes(counts, scale, base))}</g>',
            _line(scale.start, base, scale.end, base, "floor"),
            _line(scale(median), base - 24, scale(median), base, "median"),
            _text(8, base - 29, _shortened(name), "name"),
            _text(_WIDTH - 8, base - 29, f"median {median:,}", "end halo"),
        ]
    return _svg("Distribution of tokens a page, by format", bottom + 40, marks)


def kept_by_budget(
    title: str, budgets: Sequence[str], shares: Mapping[str, list[float]], looks: Mapping[str, Look]
) -> str:
    left, right, bottom = 48, _WIDTH - 8, 200
    xs = [left + (right - left) * (number + 0.5) / len(budgets) for number in range(len(budgets))]
    step = math.ceil(len(budgets) / 6)
    marks = [_text(xs[at], bottom + 18, budgets[at], "middle") for at in range(len(xs) - 1, -1, -step)]
    marks.append(_text((left + right) / 2, bottom + 35, "token budget", "middle"))
    curves = {}
    for number, (name, values) in enumerate(shares.items()):
        # Side by side, so that equal results do not hide each other.
        shift = (number - (len(shares) - 1) / 2) * min(6, (right - left) / len(budgets) * 0.35 / len(shares))
        curves[name] = [(x + shift, share, budget) for x, share, budget in zip(xs, values, budgets, strict=True)]
    return _svg(f"{title} against token budget", bottom + 42, [*_curves(curves, looks, left, right, bottom), *marks])


def text_against_tokens(points: Mapping[str, list[tuple[float, float]]], looks: Mapping[str, Look]) -> str:
    """For each name, the tokens a page that it takes and the share of the text that it keeps, at each budget."""
    left, bottom = 48, 330
    scale = _LogScale([tokens for curve in points.values() for tokens, _ in curve], left, _WIDTH - 12)
    curves = {
        name: [(scale(tokens), share, f"{tokens:,.0f} tokens") for tokens, share in dict.fromkeys(curve)]
        for name, curve in points.items()
    }
    marks = [*_x_axis(scale, 10, bottom, "", "mean tokens a page"), *_curves(curves, looks, left, scale.end, bottom)]
    return _svg("Text kept against tokens", bottom + 42, marks)


def _curves(
    curves: Mapping[str, list[tuple[float, float, str]]],
    looks: Mapping[str, Look],
    left: float,
    right: float,
    bottom: float,
) -> Iterator[str]:
    """Shares from 0 to 1, each at its x and with its label."""

    def y_of(share: float) -> float:
        return bottom - share * (bottom - 10)

    for quarter in range(5):
        y = y_of(quarter / 4)
        yield _line(left, y, right, y, "grid") + _text(left - 6, y + 4, f"{quarter * 25}%", "end")
    for name, curve in curves.items():
        points = " ".join(f"{x:.1f},{y_of(share):.1f}" for x, share, _ in curve)
        dots = (looks[name].mark(x, y_of(share), 3.6, f"{name}, {label}: {share:.1%}") for x, share, label in curve)
        yield f'<g class="{looks[name].classes}"><polyline points="{points}"/>{"".join(dots)}</g>'


def time_against_size(pages: Sequence[tuple[str, int, float]]) -> str:
    left, top, bottom = 62, 6, 230
    across = _LogScale([size for _, size, _ in pages], left, _WIDTH - 12)
    up = _LogScale([time for _, _, time in pages], bottom, top, smallest=0.001)
    marks = list(_x_axis(across, top, bottom, "B", "size of the HTML"))
    for tick in up.ticks():
        label = f"{tick / 1000:g} s" if tick >= 1000 else f"{tick:g} ms"
        marks += [_line(left, up(tick), across.end, up(tick), "grid"), _text(left - 6, up(tick) + 4, label, "end")]
    radius, density = (4, "few") if len(pages) <= _MOST_LARGE_DOTS else (2, "many")
    dots = [_circle(across(size), up(ms), radius, f"{name}: {size:,} bytes, {ms:.2f} ms") for name, size, ms in pages]
    marks.append(f'<g class="c0 {density}">{"".join(dots)}</g>')
    return _svg("Time against page size", bottom + 40, marks)


def _dots(counts: Counter[int], scale: _LogScale, base: float) -> Iterator[str]:
    for number, tokens in enumerate(sorted(counts.elements())):
        # The golden ratio spreads neighbours evenly over the row's height.
        yield _circle(scale(tokens), base - 5 - number * 0.618 % 1 * 15, 2.8, f"{tokens:,} tokens")


def _histogram(counts: Counter[int], scale: _LogScale, base: float) -> Iterator[str]:
    width = (scale.end - scale.start) / _BINS
    bins: Counter[int] = Counter()
    for tokens, pages in counts.items():
        bins[int((scale(tokens) - scale.start) / width)] += pages
    tallest = max(bins.values())
    for number, pages in sorted(bins.items()):
        height = max(1, 22 * pages / tallest)  # so that one page among thousands still shows
        box = f'x="{scale.start + number * width:.1f}" y="{base - height:.1f}" width="{width - 1:.1f}"'
        yield f'<rect {box} height="{height:.1f}"><title>{pages:,} of {counts.total():,} pages</title></rect>'


def _x_axis(scale: _LogScale, top: float, bottom: float, unit: str, title: str) -> Iterator[str]:
    for tick in scale.ticks():
        size, prefix = next(
            (size, prefix) for size, prefix in ((1e6, "M"), (1e3, "k"), (1, "")) if tick >= size or not prefix
        )
        yield _line(scale(tick), top, scale(tick), bottom, "grid")
        yield _text(scale(tick), bottom + 17, f"{tick / size:g}{' ' if unit else ''}{prefix}{unit}", "middle")
    yield _text((scale.start + scale.end) / 2, bottom + 35, f"{title} (log scale)", "middle")


def _shortened(name: str) -> str:
    return name if len(name) <= 30 else f"…{name[-29:]}"


def _svg(label: str, height: float, marks: list[str]) -> str:
    return f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(label)}">{"".join(marks)}</svg>'


def _line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _text(x: float, y: float, text: str, kind: str) -> str:
    return f'<text class="{kind}" x="{x:.1f}" y="{y:.1f}">{escape(text)}</text>'


def _circle(x: float, y: float, radius: float, tip: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"><title>{escape(tip)}</title></circle>'
