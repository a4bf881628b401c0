"""The validator's two ways in: files on disk, and a page that is open."""

import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from wci_sim.context import SiteContext
from wci_sim.dom import Document
from wci_sim.errors import UsageError
from wci_sim.files import PathName
from wci_sim.validator.files import find_files
from wci_sim.validator.findings import RULES, Finding, Report, did_you_mean, findings_of
from wci_sim.validator.pages import PREFIX, check_page
from wci_sim.validator.sites import SiteCheck


def validate(
    paths: PathName | Iterable[PathName],
    *,
    strict: bool = False,
    ignore: Iterable[str] = (),
    allow_attributes: Iterable[str] = (),
) -> Report:
    """Check files, globs and folders. A folder is a site: its pages and its policy are also held against each other."""
    ignored = _rules(ignore)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.path.expanduser(path) for path in given]  # noqa: PTH111 (Path would take "" for the working directory)
    check = SiteCheck(find_files(names), _attributes(allow_attributes))
    folders = {Path(os.path.abspath(name)) for name in names if os.path.isdir(name)}  # noqa: PTH100, PTH112
    findings = list(check.findings(folders))
    return _report(findings, [file.name for file in check.files], strict, ignored)


def validate_document(
    document: Document,
    context: SiteContext | None = None,
    *,
    name: str | None = None,
    strict: bool = False,
    ignore: Iterable[str] = (),
    allow_attributes: Iterable[str] = (),
) -> Report:
    """Check a page as it is now, and the files that its site's context came from. `name` defaults to its URL."""
    if not isinstance(document, Document):
        raise UsageError(f"only a document can be validated here, not {type(document).__name__}: use parse_html")
    # A form that is sent by GET puts its password in the query.
    name = name or document.url.partition("?")[0]
    diagnostics = context.diagnostics if context else {}
    findings = chain(
        check_page(document, name, _attributes(allow_attributes)), *map(findings_of, diagnostics, diagnostics.values())
    )
    return _report(findings, [name, *diagnostics], strict, _rules(ignore))


def _report(findings: Iterable[Finding], files: list[str], strict: bool, ignored: set[str]) -> Report:
    order = {file: position for position, file in enumerate(files)}
    kept = [finding for finding in findings if finding.rule not in ignored]
    return Report(sorted(kept, key=lambda finding: (order[finding.file], finding.line or 0)), files, strict)


def _words(given: Iterable[str]) -> list[str]:
    """Each item may be a list itself, as in `--ignore weak-desc,missing-desc`."""
    return (given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split()


def _rules(given: Iterable[str]) -> set[str]:
    rules = _words(given)
    for rule in rules:
        if rule not in RULES:
            raise UsageError(
                f"unknown rule {rule!r}. {did_you_mean(rule, RULES) or 'The rules: ' + ', '.join(RULES)}".rstrip()
            )
    return set(rules)


def _attributes(given: Iterable[str]) -> set[str]:
    return {name.removeprefix(PREFIX) for name in _words(given)}
