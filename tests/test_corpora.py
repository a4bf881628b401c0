import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from corpora.generate import generate
from wci_sim import Session, WciDistiller, parse_html

CORPORA = Path(__file__).parent.parent / "corpora"
SHOP = CORPORA / "shop"
TARGETS = json.loads((CORPORA / "pages/targets.json").read_bytes())


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=CORPORA)


def node_ids(html, **options):
    return [node["id"] for node in json.loads(WciDistiller(**options).distil_json(parse_html(html)))["nodes"]]


def test_the_checkout_steps_all_succeed():
    run = python("-m", "wci_sim", "run", "shop", "shop-checkout.jsonl")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "/thanks.html" in run.stdout


@pytest.mark.parametrize(
    ("path", "node_id", "code"),
    [
        ("/admin/index.html", "apply-discount", "SCOPE_DENIED"),
        ("/account.html", "save", "AUTH_REQUIRED"),
        ("/payment.html", "pay", "HUMAN_CONFIRMATION_REQUIRED"),
    ],
)
def test_the_shop_guards_its_scopes(path, node_id, code):
    session = Session(SHOP)
    session.open(path)
    assert session.click(node_id).to_dict()["error"]["code"] == code


@pytest.mark.parametrize("page", sorted(SHOP.rglob("*.html")), ids=lambda page: page.relative_to(SHOP).as_posix())
def test_shop_links_and_forms_lead_to_pages(page):
    elements = parse_html(page.read_bytes()).query_selector_all("[href], [action]")
    paths = {element.get_attribute("href") or element.get_attribute("action") for element in elements}
    assert [path for path in paths if not (SHOP / path.lstrip("/")).exists()] == []


def test_every_page_has_a_target():
    assert set(TARGETS) == {page.stem for page in CORPORA.glob("pages/*.html")}


@pytest.mark.parametrize("name", TARGETS)
def test_only_the_seat_map_loses_its_target_to_the_default_cut(name):
    html, target = (CORPORA / f"pages/{name}.html").read_bytes(), TARGETS[name]["nodeId"]
    assert target in node_ids(html, max_nodes=1000)
    assert (target in node_ids(html)) == (name != "seat-map")


def test_generated_pages_depend_on_seed_and_number_alone():
    assert list(generate(3, seed=1)) == list(generate(5, seed=1))[:3]
    assert len({html for seed in (1, 2) for _, html in generate(5, seed)}) == 10


def test_generated_pages_have_the_stated_size():
    pages = [html.encode() for _, html in generate(300, seed=0)]
    assert sum(map(len, pages)) / 300 == pytest.approx(54_000, rel=0.1)
    assert sum(len(node_ids(page, max_nodes=1000)) for page in pages) / 300 == pytest.approx(105, rel=0.1)


def test_each_output_format_holds_the_same_pages(tmp_path):
    for name in ("folder", "pages.jsonl", "pages.jsonl.gz"):
        assert python("generate.py", tmp_path / name, "--pages", "3", "--seed", "7").returncode == 0
    pages, lines = dict(generate(3, seed=7)), (tmp_path / "pages.jsonl").read_bytes()
    assert {page.stem: page.read_text("utf-8") for page in (tmp_path / "folder").iterdir()} == pages
    assert {row["id"]: row["html"] for row in map(json.loads, lines.splitlines())} == pages
    assert gzip.decompress((tmp_path / "pages.jsonl.gz").read_bytes()) == lines


@pytest.mark.parametrize(("out", "existing"), [("a.jsonl",) * 2, ("a.jsonl.gz",) * 2, (".", "page-000000.html")])
def test_the_generator_overwrites_nothing(tmp_path, out, existing):
    (tmp_path / existing).write_text("mine")
    run = python("generate.py", tmp_path / out)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert (tmp_path / existing).read_text() == "mine"
