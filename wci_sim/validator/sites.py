"""Files checked together: the policy files that they point to, and whether a policy's scopes are on any page."""

import os
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import webencodings

from wci_sim import limits
from wci_sim.context import FILE_BYTES, Directives, Manifest, declared_in, parse_directives, parse_manifest
from wci_sim.context.diagnostics import check_narrative, quote
from wci_sim.context.rules import fold, folded
from wci_sim.dom import Document, parse_html, urls
from wci_sim.dom.parsing import DEFAULT_URL
from wci_sim.net import Response
from wci_sim.spec.index import NodeIndex
from wci_sim.validator.files import FileKind, FileToCheck, files_under
from wci_sim.validator.findings import Finding, Speller, Violation, findings_of
from wci_sim.validator.pages import check_page


class _Names(NamedTuple):
    """Case-folded, as a policy compares them."""

    scopes: frozenset[str]
    node_ids: frozenset[str]


class _Policy(NamedTuple):
    file: str
    site: Path
    scope_lines: tuple[tuple[str, int], ...]


class SiteCheck:
    """One page is in memory at a time. Only its names are kept."""

    def __init__(self, files: list[FileToCheck], allowed_attributes: Collection[str]) -> None:
        self.files = list(files)
        """Grows by the policy files that these point to."""
        self._allowed_attributes = allowed_attributes
        self._sites = {file.path: file.site for file in files if file.kind in ("directives", "manifest")}
        self._policies: list[_Policy] = []
        self._pages: dict[Path, _Names] = {}

    def findings(self, folders: Collection[Path]) -> Iterator[Finding]:
        """`folders` are those that the user named, each of which is a site."""
        for file in self.files:
            yield from self._check_page(file, folders) if file.kind == "page" else self._check_policy(file)
        if self._pages:
            names_in = cache(self._names_in)
            for policy in self._policies:
                yield from _missing_scopes(policy, names_in(policy.site))

    def _check_page(self, file: FileToCheck, folders: Collection[Path]) -> Iterator[Finding]:
        document = _parse(file)
        self._pages[file.path] = _names_on(document)
        if site := next((folder for folder in file.path.parents if folder in folders), None):
            document.url = _url_of(file, site)
            locations = declared_in(document, Response(200))
            self._follow(locations.directives, "directives", site)
            self._follow(locations.manifest, "manifest", site)
        return check_page(document, file.name, self._allowed_attributes)

    def _check_policy(self, file: FileToCheck) -> Iterator[Finding]:
        text = webencodings.decode(body := file.read(FILE_BYTES), "utf-8")[0]
        if file.kind == "narrative":
            return findings_of(file.name, check_narrative(body, text))
        site = self._sites[file.path]
        parsed: Directives | Manifest
        if file.kind == "manifest":
            parsed, diagnostics = parse_manifest(text)
        else:
            parsed, diagnostics = parse_directives(text)
            if self._pages and (url := parsed.manifest and urls.resolve(parsed.manifest, _url_of(file, site))):
                self._follow([url], "manifest", site)
        self._policies.append(_Policy(file.name, site, parsed.scope_lines))
        return findings_of(file.name, diagnostics)

    def _follow(self, locations: Collection[str], kind: FileKind, site: Path) -> None:
        """Also check the files of the site at these URLs."""
        for url in locations:
            relative = unquote(url.removeprefix(DEFAULT_URL).partition("?")[0].partition("#")[0])
            path = Path(os.path.normpath(site / relative))
            is_there = url.startswith(DEFAULT_URL) and site in path.parents and os.path.isfile(path)  # noqa: PTH113
            if is_there and path not in self._sites:
                self._sites[path] = site
                self.files.append(
                    FileToCheck(str(path.relative_to(Path.cwd()) if Path.cwd() in path.parents else path), kind)
                )

    def _names_in(self, site: Path) -> _Names:
        """On every page in the site's folder, named by the user or not, and on the named pages that are in no site."""
        sites = set(self._sites.values())
        pages = [names for path, names in self._pages.items() if site in path.parents or sites.isdisjoint(path.parents)]
        others = (file for file in files_under(str(site)) if file.kind == "page" and file.path not in self._pages)
        wanted = {fold(name) for policy in self._policies if policy.site == site for name, _ in policy.scope_lines}
        scopes = set().union(*(page.scopes for page in pages))
        while not wanted <= scopes and (file := next(others, None)):
            pages.append(_names_on(_parse(file)))
            scopes |= pages[-1].scopes
        return _Names(frozenset(scopes), frozenset().union(*(page.node_ids for page in pages)))


def _parse(file: FileToCheck) -> Document:
    return parse_html(file.read(limits.PAGE_BYTES))


def _url_of(file: FileToCheck, site: Path) -> str:
    return DEFAULT_URL + file.path.as_uri().removeprefix(site.as_uri()).lstrip("/")


def _names_on(document: Document) -> _Names:
    index = NodeIndex.of(document)
    own_ids = [name for handle in index.ids for name in index.scopes.own_ids(document.element_for(handle))]
    return _Names(folded([*index.scopes.names(), *own_ids]), folded(index.ids.values()))


def _missing_scopes(policy: _Policy, names: _Names) -> Iterator[Finding]:
    reported, speller = set(names.scopes), Speller(names.scopes)
    for scope, line in sorted(policy.scope_lines, key=lambda mention: mention[1]):
        if fold(scope) not in reported:
            reported.add(fold(scope))
            if fold(scope) in names.node_ids:
                hint = "That is the id of a node inside another scope. Give the node a data-wci-scope of this name."
            else:
                hint = f"{speller.suggest(scope)}Use the id of a landmark, or a data-wci-scope."
            message = f"no page has the scope {quote(scope)}, so what is said of it applies to nothing"
            yield Violation("policy-scope-not-found", message, hint).at(policy.file, line)
