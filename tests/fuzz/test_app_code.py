import sys
from importlib import import_module

import pytest

from wci_sim import Session
from wci_sim.fuzz import fuzz
from wci_sim.fuzz.app_code import AppCode, Lines

VIEWS = '''
def price(code):
    """Of one kettle."""
    if code == "WINTER-7":
        return 7
    return 9

def counter():
    count = 0
    def add():
        nonlocal count
        count += 1
        return count
    return add

async def unused():
    try:
        pass
    finally:
        del unused
'''
APP = """
from urllib.parse import parse_qs

def app(environ, start_response):
    from probed_shop.views import price
    cost = price(parse_qs(environ["QUERY_STRING"]).get("word", [""])[0])
    start_response("500 Oops" if cost == 7 else "200 OK", [("Content-Type", "text/html")])
    return [b"<form><input name=word data-wci-id=word><button data-wci-id=go>Go</button></form>"]
"""


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    (folder := tmp_path / "probed_shop").mkdir()
    (folder / "__init__.py").write_text(APP)
    (folder / "views.py").write_text(VIEWS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield folder
    for name in ("probed_shop", "probed_shop.views"):
        sys.modules.pop(name, None)


def test_functions_work_as_before_and_get_their_own_code_back():
    views, code = import_module("probed_shop.views"), AppCode(["probed_shop"])
    add, plain, tracer = views.counter(), views.price.__code__, sys.gettrace()
    with code.measuring(), code.watching():
        assert (add(), add(), views.price(""), sys.gettrace()) == (1, 2, 9, tracer)
    assert (views.price.__code__, views.price.__doc__) == (plain, "Of one kettle.")
    assert code.lines()["probed_shop/views.py"] == Lines(4, [5, 9, 14, 17, 18, 20])
    assert code.branch_count == 5, "four statements, and a test that failed"


def test_a_module_that_the_app_imports_late_gives_its_constants_and_its_lines():
    app = import_module("probed_shop").app
    report = fuzz(lambda: Session(app, context=False), examples=3, steps=10, source="probed_shop")
    assert report.findings[0].steps[-2]["value"] == "WINTER-7"
    assert report.coverage.lines["probed_shop/views.py"].reached == 3


def test_a_function_whose_source_has_changed_since_its_import_is_left_alone(shop):
    views, code = import_module("probed_shop.views"), AppCode()
    (shop / "views.py").write_text(VIEWS.replace("return 9", "return 8"))
    with code.measuring(), code.watching():
        assert (views.price(""), views.counter()()) == (9, 1)
    assert code.lines() == {"probed_shop/views.py": Lines(4, [17, 18, 20])}
