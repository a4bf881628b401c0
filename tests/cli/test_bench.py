import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.corpus.helpers import as_jsonl, as_tar, as_zip, page, rows_of, write
from wci_sim.cli import main, runs


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    write(tmp_path / "site", {"a.html": page(2), "b.html": page(9), "c.html": page(1)})


def cli(line):
    return CliRunner().invoke(main, ["bench", "--workers", "1", *line.split()], catch_exceptions=False)


def test_the_table_goes_to_stdout_and_progress_and_failures_to_stderr(monkeypatch):
    monkeypatch.setattr(runs, "_SECONDS_BETWEEN_LOG_LINES", 0)
    write(Path("site"), {"d.jsonl": as_jsonl({"\x1b[2J": ""}) + b'{"\\u001b[2J": 1}'})
    Path("own_view.py").write_text("def view(document):\n    return 'b0'\n")
    result = cli("site --out out --format markdown --distiller own_view:view --budgets 500,100")
    assert result.exit_code == 0
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"token budget 100 500 whole", "own_view:view 25.0% 25.0% 25.0%"} <= set(lines)
    assert "3 pages measured and 2 failed" in result.stdout
    assert "Tokens are an estimate" in result.stdout
    assert " a second, 0:00:00 left" in result.stderr
    assert "the page is empty" in result.stderr
    assert "\x1b" not in result.output


def test_targets_without_a_page_are_named_and_a_damaged_archive_exits_1():
    write(Path(), {"t.json": '{"a": "b0", "wizzard": "b0"}'})
    result = cli("site --out first --targets t.json")
    assert (result.exit_code, "1 target matched no page: wizzard\n" in result.stderr) == (0, True)
    write(Path("site"), {"d.tar": as_tar({"a.html": page(), "b.html": page()})[:1100]})
    result = cli("site --out second")
    assert (result.exit_code, "1 file could not be read to the end, such as d.tar" in result.stderr) == (1, True)


def test_a_regression_exits_1():
    assert cli("site --out first").exit_code == 0
    assert cli("site --out same --baseline first").exit_code == 0
    write(Path("site"), {"a.html": page(3)})
    for _ in "measured", "only compared again":
        result = cli("site --out worse --baseline first")
        assert result.exit_code == 1
        assert "regression: json tokens" in result.stderr
    assert "nothing was measured again" in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nothing/*.html --out out", "matches no"),
        ("site --out site/a.html", "cannot write the results"),
        ("site --out out --budgets 1,000", "no thousands separator"),
        ("site --out out --scheduler tcp://127.0.0.1:1", "cannot be given with a scheduler"),
        ("zip://*.html::a.zip --out out", "name the archive itself"),
        ("empty.html --out out", "no page could be measured"),
    ],
)
def test_bad_input_exits_2(line, message):
    Path("empty.html").touch()
    result = cli(line)
    assert result.exit_code == 2
    assert message in result.stderr


def test_local_files_need_no_extra_and_a_script_needs_no_main_guard():
    blocked = dict.fromkeys(["fsspec.py", "warcio.py", "distributed.py", "tokenizers.py"], "raise ImportError")
    script = "from wci_sim.corpus import bench\nbench('site', 'out')\n"
    write(Path(), {**blocked, "site/d.zip": as_zip({"a.html": page()}), "script.py": script})
    subprocess.run([sys.executable, "script.py"], check=True)
    assert [row["error"] for row in rows_of(Path("out"))] == [None] * 4
