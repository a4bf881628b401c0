import pytest
from flask import Flask

from tests.net.apps import Recorder, redirect, serving
from wci_sim.context import WciContextLoader, declared_locations, discover
from wci_sim.errors import ContextError
from wci_sim.net import Client, Response

HTML = [("Content-Type", "text/html")]
NOT_FOUND = (404, HTML, b"<h1>No")
META = b"<meta name=WCI:Directives content=meta.txt>"
PLACES = ["/meta.txt", "/header.txt", "/.well-known/wci/directives.txt", "/wci.txt"]


def text_file(text):
    return 200, [("Content-Type", "text/plain")], text.encode()


def site(routes):
    return Recorder(routes, NOT_FOUND)


@pytest.mark.parametrize("first", range(len(PLACES)))
def test_order_of_places(first):
    routes = {path: text_file(f"Site-Name: {path}") for path in PLACES[first:]}
    routes["/"] = (200, [*HTML, ("X-WCI-Directives", "/header.txt")], META)
    assert WciContextLoader.load(site(routes)).name == PLACES[first]


def test_directives_name_the_other_files_before_the_usual_paths():
    context = WciContextLoader.load(
        {
            "/.well-known/wci/directives.txt": "Manifest: m.json\nContext: /gone.md",
            "/.well-known/wci/m.json": '{"denied_scopes": ["named"]}',
            "/.well-known/wci/manifest.json": '{"denied_scopes": ["usual"]}',
            "/wci.md": "Welcome",
        }
    )
    assert (context.denied_scopes, context.narrative) == (("named",), "Welcome")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "page.html").write_text("<p>hi")
    (tmp_path / "wci.txt").write_text("Deny-Scope: café\r\n", encoding)
    (tmp_path / "wci.json").write_text('{"denied_scopes": ["thé"]}', encoding)
    assert WciContextLoader.load(tmp_path / "page.html").denied_scopes == ("café", "thé")


def test_live_site():
    with serving(site({"/wci.txt": text_file("Deny-Scope: admin")})) as origin:
        assert WciContextLoader.load(origin).denied_scopes == ("admin",)


@pytest.mark.parametrize(
    "answer",
    [
        NOT_FOUND,
        (403, [], b"Deny-Scope: a"),
        (204, [], b""),
        (200, HTML, b"<!doctype html><pre>\nDeny-Scope: a"),
        (200, HTML, b"Hello"),
        text_file("<!DOCTYPE html><p>"),
    ],
)
def test_not_here(answer):
    context = WciContextLoader.load(Recorder(default=answer))
    assert (context.directives, context.manifest, context.narrative) == (None, None, None)


def test_files_that_a_framework_labels_as_html_still_count():
    files = {"wci.txt": "# Ours\nDeny-Scope: a", "wci.json": '{"denied_scopes": ["b"]}', "wci.md": "# Shop"}
    app = Flask(__name__)
    app.add_url_rule("/<name>", "file", lambda name: files[name])
    context = WciContextLoader.load(app)
    assert (context.denied_scopes, context.narrative) == (("a", "b"), "# Shop")


@pytest.mark.parametrize(
    ("path", "answer", "cause"),
    [
        ("/wci.txt", (503, HTML, b""), "answered 503"),
        ("/wci.json", (429, [], b""), "answered 429"),
        ("/wci.txt", redirect("/wci.txt"), "redirects"),
        ("/wci.txt", redirect("http://other.test/wci.txt"), "allow_origins"),
        ("/wci.txt", text_file("\nDeny-Scope admin"), "line 2"),
        ("/wci.txt", (200, HTML, b"Deny-Scope admin"), "line 1"),
        ("/wci.txt", text_file("#" * (1 << 21)), "larger than"),
        ("/wci.json", text_file("{,}"), "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unknown_policy_is_an_error_that_names_the_url(path, answer, cause):
    with pytest.raises(ContextError, match=cause) as raised:
        WciContextLoader.load(site({path: answer}))
    assert f"http://site.test{path}" in str(raised.value)


def test_policy_on_another_origin_needs_permission():
    page = (200, [*HTML, ("X-WCI-Directives", "http://cdn.test/p.txt")], b"")
    app = site({"/": page, "/p.txt": text_file("Deny-Scope: admin")})
    with pytest.raises(ContextError, match=r"cdn\.test"):
        WciContextLoader.load(app)
    assert len(app.seen) == 1
    assert WciContextLoader.load(app, allow_origins=["http://cdn.test"]).denied_scopes == ("admin",)


def test_narrative_on_another_origin_is_passed_over():
    assert WciContextLoader.load({"/wci.txt": "Context: http://cdn.test/a.md", "/wci.md": "Ours"}).narrative == "Ours"


def test_discovery_leaves_no_trace_in_the_client():
    app = Recorder(default=(404, [("Set-Cookie", "csrf=new")], b""))
    client = Client(app)
    client.cookies.set_from_script(client.base_url, "csrf=old")
    discover(client, "http://site.test")
    assert (len(app.seen), app.seen[0]["HTTP_COOKIE"]) == (6, "csrf=old")
    assert (client.requests, client.cookies.script_view(client.base_url)) == ([], "csrf=old")


def test_locations_are_falsy_or_comparable():
    url, response = "http://site.test/a/", Response(200)
    assert not declared_locations(url, response, {"viewport": "x", "wci:context": " "})
    assert len({declared_locations(url, response, {"wci:manifest": each}) for each in ("m.json", "/a/m.json")}) == 1


def test_rules_that_a_folder_will_not_serve_are_never_an_empty_policy(tmp_path):
    (tmp_path / "rules.txt").write_text("Deny-Scope: admin")
    (tmp_path / "www").mkdir()
    (tmp_path / "www" / "wci.txt").symlink_to(tmp_path / "rules.txt")
    with pytest.raises(ContextError, match="links outside"):
        WciContextLoader.load(tmp_path / "www")


def test_a_start_page_with_an_unknown_charset_is_still_read():
    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html; charset=no-such-thing")])
        return [
            b"Deny-Scope: admin" if environ["PATH_INFO"] == "/rules" else b"<meta name=wci:directives content=rules>"
        ]

    assert WciContextLoader.load(app).denied_scopes == ("admin",)


@pytest.mark.parametrize(
    ("path", "text"),
    [("/wci.md", "# Prices\nIn €"), ("/wci.txt", "\nSite-Name: Café"), ("/wci.json", '{"site":\n{"name": "Café"}}')],
)
def test_a_file_in_a_legacy_encoding_is_refused_by_line(path, text):
    with pytest.raises(ContextError, match=f"{path}, line 2: .*UTF-8"):
        WciContextLoader.load({"/": "", path: text.encode("cp1252")})


def test_a_mistyped_restriction_that_is_labelled_as_html_is_not_taken_for_a_page():
    with pytest.raises(ContextError, match="nearly Require-Human-Confirmation"):
        WciContextLoader.load(site({"/wci.txt": (200, HTML, b"Human-Confirmation: pay")}))
