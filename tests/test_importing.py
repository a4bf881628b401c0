import sys

import pytest

from wci_sim.errors import UsageError
from wci_sim.importing import Reference, files_behind, import_named

FACTORY = "def make(*given, **named):\n    return given, named\n"


@pytest.fixture(autouse=True)
def own_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if str(tmp_path) in (getattr(sys.modules[name], "__file__", None) or ""):
            del sys.modules[name]


@pytest.mark.parametrize("file", ["my shop/web.py", "src/site.py", "a-b.py", "web.v2.py"])
def test_a_file_is_called_with_literals_and_can_import_its_neighbours(tmp_path, file):
    (path := tmp_path / file).parent.mkdir(exist_ok=True)
    path.write_text("from neighbour import make")
    path.with_name("neighbour.py").write_text(FACTORY)
    reference = Reference.read(f"{file}:make('sqlite:///a.py:b', ids=[1])")
    assert reference.maker()() == (("sqlite:///a.py:b",), {"ids": [1]})
    imports, expression = reference.code()
    exec(imports, names := {})
    assert eval(expression, names) == reference.maker()()


@pytest.mark.parametrize("file", ["web.py", "__init__.py"])
def test_a_file_in_a_package_has_its_relative_imports(tmp_path, file):
    (package := tmp_path / "src/teashop").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "parts.py").write_text(FACTORY)
    (package / file).write_text("from .parts import make")
    assert Reference.read(f"src/teashop/{file}:make").maker()() is sys.modules["teashop.parts"].make


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("maker:make(testing)", "must be literals"),
        ("maker:make(1", "must be literals"),
        ("maker:make()()", "must be literals"),
        ("missing.py:app", "no such file"),
        ("maker.py:app", "nothing named app"),
    ],
)
def test_a_bad_reference_names_the_cause(tmp_path, text, message):
    (tmp_path / "maker.py").write_text(FACTORY)
    with pytest.raises(UsageError, match=message):
        Reference.read(text).maker()


@pytest.mark.parametrize("text", ["https://site.test/a.py:b", "localhost:8000", "page.html"])
def test_other_sites_are_no_references(text):
    assert Reference.read(text) is None


def test_a_file_whose_name_is_taken_runs_once(tmp_path):
    (tmp_path / "site.py").write_text("app = object()")
    assert import_named("site.py", "app") is import_named("site.py", "app")


def test_the_files_behind_a_function_are_the_users_own_and_wake_no_proxy(tmp_path):
    (installed := tmp_path / "site-packages").mkdir()
    (installed / "sdk.py").write_text(
        "class Lazy:\n    def __getattribute__(self, name): raise RuntimeError('no key')\nclient = Lazy()"
    )
    sys.path.append(str(installed))
    (tmp_path / "maker.py").write_text(FACTORY)
    (tmp_path / "own.py").write_text("import json\nfrom sdk import client\nfrom maker import make\ndef agent(): pass")
    assert [path.name for path in files_behind(import_named("own", "agent"))] == ["maker.py", "own.py"]


def test_the_files_behind_a_function_do_not_depend_on_what_else_has_been_imported(tmp_path):
    (package := tmp_path / "parts").mkdir()
    for name in ("__init__", "early", "late"):
        (package / f"{name}.py").write_text("x = 1")
    (tmp_path / "user.py").write_text("import parts.early\ndef agent(): import parts.late")
    agent = import_named("user", "agent")
    before = files_behind(agent)
    agent()
    assert files_behind(agent) == before
    assert package / "late.py" in before
