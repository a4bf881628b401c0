"""The `url_pattern` of a manifest's flow step: a path with `*`, `:name` or `{name}` in it, and perhaps a query."""

from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from msgspec import Struct

from wci_sim.dom import urls


class UrlParts(Struct, frozen=True):
    origin: str
    segments: tuple[str, ...]
    parameters: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, url: str) -> "UrlParts":
        segments = tuple(map(unquote, urls.path(url).removesuffix("/").split("/")))
        query = urls.query(url)
        return cls(urls.origin(url), segments, tuple(parse_qsl(query, keep_blank_values=True)) if query else ())

    def matches(self, pattern: str) -> bool:
        """A placeholder stands for one segment, a `*` at the end for all the rest. Extra parameters don't matter."""
        wanted = _parse_pattern(pattern, self.origin)
        if wanted is None or wanted.origin != self.origin:
            return False
        segments = self.segments[: len(wanted.segments)] if wanted.segments[-1].endswith("*") else self.segments
        return (
            len(segments) == len(wanted.segments)
            and all(map(_matches_part, wanted.segments, segments))
            and all(self._has_parameter(name, part) for name, part in wanted.parameters)
        )

    def _has_parameter(self, name: str, pattern: str) -> bool:
        return any(key == name and _matches_part(pattern, value) for key, value in self.parameters)


@lru_cache(maxsize=256)
def _parse_pattern(pattern: str, origin: str) -> UrlParts | None:
    url = pattern and urls.resolve(pattern, origin)
    return UrlParts.of(url) if url else None


def _matches_part(pattern: str, text: str) -> bool:
    if pattern == text:
        return True
    if pattern.startswith(":") or pattern[:1] + pattern[-1:] in ("{}", "[]", "<>"):
        return bool(text)
    return "*" in pattern and fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))
