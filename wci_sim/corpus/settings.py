"""What a run measures. Two runs with equal settings on the same files give the same rows."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from wci_sim.corpus.own_distillers import OwnDistiller
from wci_sim.corpus.targets import CorpusTarget, read_targets
from wci_sim.distiller import FORMAT_NAMES, estimate_tokens
from wci_sim.distiller.tokenizer import Tokenizer
from wci_sim.errors import UsageError
from wci_sim.importing import files_behind
from wci_sim.runs.folder import code_digest, digest

DEFAULT_BUDGETS = (1000, 2000, 4000, 8000)
ESTIMATE = "estimate"

_MEASURED_PACKAGES = ("annotator", "corpus", "distiller", "dom", "reading", "semantics", "spec")
# Two versions whose estimates agree on these are taken to count alike.
_ESTIMATED_SAMPLES = [
    each * 100 for each in ("Plain words. ", '{"id": "a-1",\n  ', "12,345 ", "予約する", "Привет ", "🙂")
]


class Digests(msgspec.Struct, frozen=True):
    """They keep rows from before and after an edit, or from unlike workers, from being mixed."""

    tokenizer: str
    targets: str
    code: str


class CorpusSettings(msgspec.Struct, frozen=True, kw_only=True):
    formats: tuple[str, ...]
    """Built-in formats by name, then the user's own distillers as `module:function`."""
    budgets: tuple[int, ...]
    max_nodes: int | None
    html_field: str
    tokenizer: str | None
    targets: str | None
    digests: Digests

    @property
    def own_distillers(self) -> list[str]:
        return [name for name in self.formats if name not in FORMAT_NAMES]

    @property
    def token_source(self) -> str:
        return self.tokenizer or ESTIMATE


def checked_settings(
    formats: Sequence[str] | None,
    distillers: Sequence[str],
    budgets: Sequence[int],
    max_nodes: int | None,
    html_field: str,
    tokenizer: str | None,
    targets: str | None,
) -> CorpusSettings:
    built_in = tuple(FORMAT_NAMES if formats is None else formats)
    if unknown := [name for name in built_in if name not in FORMAT_NAMES]:
        raise UsageError(f"unknown format {unknown[0]!r}: choose from {', '.join(FORMAT_NAMES)}")
    if not (built_in or distillers):
        raise UsageError("there is no format or distiller to measure")
    for count in (*budgets, *([] if max_nodes is None else [max_nodes])):
        if type(count) is not int or count < 1:
            raise UsageError(f"budgets and max_nodes are whole numbers from 1 up, not {count!r}")
    return CorpusSettings(
        formats=tuple(dict.fromkeys((*built_in, *distillers))),
        budgets=tuple(sorted(set(budgets))),
        max_nodes=max_nodes,
        html_field=html_field,
        tokenizer=tokenizer and _absolute_if_file(tokenizer),
        targets=targets and _absolute_if_file(targets),
        digests=digests(
            Tokenizer(tokenizer) if tokenizer else None, read_targets(targets) if targets else {}, distillers
        ),
    )


def digests(tokenizer: Tokenizer | None, targets: dict[str, CorpusTarget], distillers: Sequence[str]) -> Digests:
    code = code_digest(_measured_code(distillers))
    counting = tokenizer.definition if tokenizer else str(list(map(estimate_tokens, _ESTIMATED_SAMPLES)))
    return Digests(digest([counting.encode()]), digest([ascii(targets).encode()]), code)


def _measured_code(distillers: Sequence[str]) -> list[Path]:
    package = Path(__file__).parent.parent
    own = [path for name in distillers for path in files_behind(OwnDistiller(name).function)]
    return [
        *(path for name in _MEASURED_PACKAGES for path in sorted((package / name).rglob("*.py"))),
        *own,
    ]


def _absolute_if_file(name: str) -> str:
    path = Path(name).expanduser()
    return str(path.absolute()) if path.exists() else name
