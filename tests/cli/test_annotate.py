import json

from click.testing import CliRunner

from wci_sim.cli import main

PAGE = "<meta charset=windows-1252>\r\n<label>Café <input></label>".encode("cp1252")


def cli(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def test_the_page_comes_back_in_its_encoding_and_distils_as_with_the_option(tmp_path):
    path = tmp_path / "page.html"
    path.write_bytes(PAGE)
    annotated = cli("annotate", path).stdout_bytes
    assert annotated.startswith(PAGE[: PAGE.index(b"></label>")] + b' data-wci-id="caf&#233;-field"')
    assert cli("annotate", "-", stdin=annotated).stdout_bytes == annotated
    assert cli("distil", "-", stdin=annotated).stdout == cli("distil", "--annotate", path).stdout


def test_json_lists_each_inference():
    (inference,) = json.loads(cli("annotate", "--format", "json", "-", stdin=PAGE).stdout_bytes)
    assert inference.pop("attributes")["data-wci-action"] == "fill"
    assert inference == {
        "id": "café-field",
        "role": "form",
        "desc": "Café",
        "action": "fill",
        "confidence": 1.0,
        "evidence": ["<input type=text>", "name from label"],
        "tag": "input",
        "line": 2,
    }


def test_a_missing_file_is_one_line_and_an_empty_one_stays_empty(tmp_path):
    result = cli("annotate", tmp_path / "gone.html")
    assert (result.exit_code, result.stderr.count("\n"), result.stdout) == (2, 1, "")
    assert cli("annotate", "-", stdin=b"").stdout == ""
