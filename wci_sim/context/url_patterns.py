"""The `url_pattern` of a manifest's flow step: a path with `*`, `:name` or `{name}` in it, and perhaps a query."""

from fnmatch import fnmatchcase
from urllib.parse import parse_qsl, unquote

from wci_sim.dom import urls


def matches_url(pattern: str, url: str) -> bool:
    """A placeholder stands for one segment, and a `*` at the end for all the rest. Extra parameters don't matter."""
    wanted = urls.resolve(pattern, urls.resolve("/", url) or url) if pattern else None
    if wanted is None or urls.origin(wanted) != urls.origin(url):
        return False
    wanted_segments, segments = _segments(wanted), _segments(url)
    if wanted_segments[-1].endswith("*"):
        del segments[len(wanted_segments) :]
    parameters = _parameters(url)
    return (
        len(segments) == len(wanted_segments)
        and all(map(_matches_part, wanted_segments, segments))
        and all(
            name in parameters and _matches_part(part, parameters[name]) for name, part in _parameters(wanted).items()
        )
    )


def _segments(url: str) -> list[str]:
    return [unquote(segment) for segment in urls.path(url).removesuffix("/").split("/")]


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2], keep_blank_values=True))


def _matches_part(pattern: str, text: str) -> bool:
    if pattern.startswith(":") or pattern[:1] + pattern[-1:] in ("{}", "[]", "<>"):
        return bool(text)
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]")) if "*" in pattern else text == pattern
