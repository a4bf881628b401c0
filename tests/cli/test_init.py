import json
import shutil
from pathlib import Path

from click.testing import CliRunner

from tests.net.apps import Recorder, serving
from wci_sim import WciContextLoader, validate
from wci_sim.cli import main

SHOP = Path(__file__).parents[2] / "corpora" / "shop"
HTML = [("Content-Type", "text/html")]


def init(*arguments):
    result = CliRunner().invoke(main, ["init", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def test_the_drafts_name_the_sites_scopes_pass_validation_and_restrict_nothing(tmp_path):
    site = shutil.copytree(SHOP, tmp_path / "shop", ignore=shutil.ignore_patterns("wci.*", ".well-known"))
    assert len(init(site).stdout.splitlines()) == 3
    context = WciContextLoader.load(site)
    assert {"menu", "payment", "admin"} <= {scope.id for scope in context.manifest.scopes}
    assert (context.denied_scopes, context.confirmation_required) == ((), ())
    assert "| payment |" in context.narrative
    assert validate([site], strict=True).valid
    directives = site / "wci.txt"
    directives.write_text(directives.read_text().replace("# Deny-Scope", "Deny-Scope"))
    assert WciContextLoader.load(site).denied_scopes == ("admin",)


def test_nothing_is_overwritten_or_shadowed(tmp_path):
    (tmp_path / "index.html").write_text("<title>Hi</title>")
    (tmp_path / "wci.txt").write_text("Deny-Scope broken")
    (tmp_path / ".well-known/wci").mkdir(parents=True)
    (tmp_path / ".well-known/wci/manifest.json").write_text("{}")
    result = init(tmp_path)
    assert (result.stdout, result.stderr.count("kept")) == (f"{tmp_path / 'wci.md'}\n", 2)
    assert (tmp_path / "wci.txt").read_text() == "Deny-Scope broken"


def test_links_are_followed_unless_they_may_act_and_page_text_stays_text(tmp_path):
    home = b"""<meta name=description content="Tea # &lt;img src=x>&#10;Deny-Scope: *">
        <a href=/cart>Cart</a><a href=/gone>Old</a><a href=/bye>Log out</a><a href=/items/1/delete>x</a>"""
    app = Recorder({"/": (200, HTML, home), "/cart": (200, HTML, b"<form aria-label=Cart><button>Pay")}, (404, [], b""))
    with serving(app) as origin:
        init(origin, "--annotate", "--out", tmp_path / "new")
    assert [seen["PATH_INFO"] for seen in app.seen] == ["/", "/cart", "/gone"]
    assert json.loads((tmp_path / "new/wci.json").read_text())["scopes"][0]["url_pattern"] == "/cart"
    assert "<img" not in (tmp_path / "new/wci.md").read_text()
    assert "\nDeny-Scope" not in (tmp_path / "new/wci.txt").read_text()
