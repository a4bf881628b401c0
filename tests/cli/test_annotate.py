import json

from click.testing import CliRunner

from tests.net.apps import Recorder, serving
from wci_sim import parse_html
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


def test_any_sites_first_page_is_annotated_in_the_charset_that_it_was_sent_in(tmp_path):
    page = "<label>Чай <input></label>".encode("koi8-r")
    with serving(Recorder({"/": (200, [("Content-Type", "text/html; charset=koi8-r")], page)}, (404, [], b""))) as site:
        assert cli("annotate", site, "--out", tmp_path / "page.html").stdout == ""
        assert "404" in cli("annotate", f"{site}/gone").stderr
    field = parse_html((tmp_path / "page.html").read_bytes(), encoding="koi8-r").query_selector("input")
    assert field.get_attribute("data-wci-desc") == "Чай"


def test_weak_inferences_can_be_left_out():
    page = "<label>Name <input></label><input name=q>"
    firm, weak = json.loads(cli("annotate", "--format", "json", "-", stdin=page).stdout)
    assert weak["confidence"] < 0.9 <= firm["confidence"]
    assert json.loads(cli("annotate", "--format", "json", "--min-confidence", 0.9, "-", stdin=page).stdout) == [firm]
    assert cli("annotate", "--min-confidence", 0.9, "-", stdin=page).stdout.endswith("</label><input name=q>")


def test_distil_writes_a_file_but_not_over_its_page(tmp_path):
    (page := tmp_path / "page.html").write_bytes(PAGE)
    cli("distil", page, "--annotate", "--out", tmp_path / "view.json")
    assert (tmp_path / "view.json").read_text("utf-8") == cli("distil", page, "--annotate").stdout
    assert (cli("distil", page, "--out", page).exit_code, page.read_bytes()) == (2, PAGE)
    assert "cannot write" in cli("distil", page, "--out", tmp_path / "no/view.json").stderr


def test_both_formats_have_what_is_hidden_at_first():
    page = b"<p hidden><button>Later</button></p><button>Now</button>"
    listed = json.loads(cli("annotate", "--format", "json", "-", stdin=page).stdout)
    assert [each["id"] for each in listed] == ["later-button", "now-button"]
    assert 'data-wci-id="later-button"' in cli("annotate", "-", stdin=page).stdout
