import json
from pathlib import Path

import pytest

from wci_sim import WciError, annotate_html
from wci_sim.validator import validate
from wci_sim.validator.findings import RULES

CORPORA = Path(__file__).parents[2] / "corpora"
ABOUT = "Site-Name: A\nSite-Purpose: B\nContact: c@example.test\n"
BUTTON = "<button data-wci-id=wipe data-wci-role=action data-wci-desc='Wipe all the data'>"


def page(scope):
    return f"<main data-wci-id={scope} data-wci-role=landmark data-wci-desc='A part of the site'>"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode() if isinstance(text, str) else text)


def found(*paths):
    return [(Path(each.file).as_posix(), each.line, each.rule) for each in validate(paths).findings]


@pytest.mark.parametrize("name", ["shop", "pages", "."])
def test_the_corpora_are_clean(name):
    report = validate(CORPORA / name)
    assert report.findings == []
    assert len(report.files) > 10


def test_a_narrative_that_a_session_would_refuse_is_an_error():
    write({"wci.md": "# Shop\nCafé".encode("cp1252")})
    assert found(".") == found("wci.md") == [("wci.md", 2, "md-not-utf-8")]


def test_every_rule_of_the_policy_files_is_reported():
    manifest = {
        "wci_version": 1,
        "logo": "/logo.png",
        "scopes": [{"id": "a", "desc": "A", "sensitivity": "extreme"}],
        "task_flows": [{"id": "f", "description": "F", "steps": [{"scope": "b", "url_pattern": "/"}]}],
    }
    directives = "Rate-Limit-Actions: sixty\nDeny-Scope admin\nColour: red\nAllow-Scope: a\nDeny-Scope: a"
    write({"wci.txt": directives, "wci.json": json.dumps(manifest), ".well-known/wci/manifest.json": "\n{,}"})
    findings = found(".")
    assert {rule for _, _, rule in findings} == {rule for rule in RULES if rule.startswith(("txt", "json"))}
    assert {("wci.txt", 2, "txt-malformed-line"), (".well-known/wci/manifest.json", 2, "json-parse-error")} < {
        *findings
    }


def test_a_policy_scope_must_be_on_some_page_of_its_own_site():
    write({"a/wci.txt": ABOUT + "Deny-Scope: CART, *\nAuth-Required: admin, admin", "a/x/y.htm": page("cart")})
    write({"b/index.html": page("admin"), "b/.well-known/wci/directives.txt": ABOUT + "Deny-Scope: admin, cart"})
    assert found(".") == [
        ("a/wci.txt", 5, "policy-scope-not-found"),
        ("b/.well-known/wci/directives.txt", 4, "policy-scope-not-found"),
    ]


def test_a_nodes_id_is_a_scope_only_outside_every_other():
    write({"wci.txt": ABOUT + "Deny-Scope: wipe", "index.html": BUTTON})
    assert found(".") == []
    write({"index.html": page("main") + BUTTON})
    [finding] = validate(".").findings
    assert "inside another scope" in finding.hint


def test_saved_annotations_leave_a_nodes_own_id_a_scope():
    write(
        {"wci.txt": ABOUT + "Deny-Scope: wipe", "a.html": annotate_html("<main><button id=wipe>Wipe</button></main>")}
    )
    assert validate(".", ignore="weak-desc").findings == []


def test_the_shells_star_may_name_a_folder_of_assets():
    write({"a.html": page("a"), "static/css/site.css": ""})
    assert validate(["a.html", "static"]).files == ["a.html"]
    with pytest.raises(WciError, match="no page"):
        validate("static")


def test_a_folder_under_a_tilde_is_a_site_too(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write({"site/a.html": "<meta name=wci:manifest content=m.json>" + page("a"), "site/m.json": "{"})
    assert found("~/site") == [("site/m.json", 1, "json-parse-error")]


def test_naming_only_some_of_a_sites_files_finds_no_false_fault():
    write({"site/wci.txt": ABOUT + "Deny-Scope: a, b, c", "site/a.html": page("a"), "site/b.html": page("b")})
    write({"templates/c.html": page("c")})
    assert found("site/wci.txt") == []
    assert found("site/wci.txt", "site/a.html", "templates") == []
    assert found("site/wci.txt", "site/a.html") == [("site/wci.txt", 4, "policy-scope-not-found")]


def test_the_files_that_a_site_points_to_are_checked():
    metas = "<meta name=WCI:directives content='../rules é.txt'><meta name=wci:manifest content=/%2E%2E%2Fout.json>"
    write({"site/x/a.html": metas + page("a"), "site/rules é.txt": ABOUT + "Manifest: m.json?v=1\nDeny-Scope: b"})
    write({"site/m.json": "{", "site/package.json": "{", "out.json": "{"})
    assert found("site") == [("site/rules é.txt", 5, "policy-scope-not-found"), ("site/m.json", 1, "json-parse-error")]


def test_folders_and_globs_take_only_a_sites_files_and_each_once():
    names = ["a.HTML", "robots.txt", "s.css", ".git/x.html", "node_modules/x.html", "d/[b].html", "d/notes.md"]
    write(dict.fromkeys(names, page("a")))
    expected = [str(Path(name)) for name in ("a.HTML", "d/[b].html")]
    assert validate([".", "a.HTML", Path("a.HTML").absolute()]).files == expected
    assert validate(["*.*", "d/**"]).files == expected
    assert validate(["d/[b].html", "d/notes.md", "robots.txt", "s.css"]).files == ["d/[b].html"]
    with pytest.raises(WciError, match="no page"):
        validate("s.css")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    texts = {"wci.txt": ABOUT + "Deny-Scope: café\nOops: 1", "a.html": page("café") + "\n\n<p data-wci-oops>"}
    write({name: text.replace("\n", "\r\n").encode(encoding) for name, text in texts.items()})
    assert found(".") == [("a.html", 3, "unknown-attribute"), ("wci.txt", 5, "txt-unknown-directive")]


@pytest.mark.parametrize("path", ["missing.html", "*.htm", "empty", "", "x" * 5000, "a\0b", "https://example.test/"])
def test_a_path_that_matches_nothing_is_an_error(path):
    write({"a.html": page("a"), "empty/notes.txt": ""})
    with pytest.raises(WciError, match="matches no page"):
        validate(["a.html", path])


def test_a_file_past_the_limit_is_refused():
    write({"wci.txt": "#" * (2**20 + 1)})
    with pytest.raises(WciError, match="larger than the limit of 1 MB"):
        validate(".")
