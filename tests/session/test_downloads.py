import pytest

from wci_sim import Session, replay
from wci_sim.session.replaying import DivergenceError

BLOB = "URL.createObjectURL(new Blob(['ré,4'], {type: 'text/csv'}))"
SAVE = "Object.assign(document.createElement('a'), {href: url, download: '../stock.csv'}).click()"


def app_with(page, disposition="attachment", status="200 OK"):
    def app(environ, start):
        if environ["PATH_INFO"] == "/":
            start("200 OK", [("Content-Type", "text/html; charset=utf-8")])
            return [page.encode()]
        found = environ["PATH_INFO"].startswith("/files/")
        start(status if found else "404 No", [("Content-Type", "text/csv"), ("Content-Disposition", disposition)])
        return ["ré,4".encode()]

    return app


@pytest.mark.parametrize(
    ("link", "disposition", "name"),
    [
        ("href=/files/a%20b.csv", "attachment", "a b.csv"),
        ("href=/files/a download=mine", "inline", "mine.csv"),
        ("href=/files/a download=mine", 'attachment; filename="../x.csv"', "_x.csv"),
        ("href=/files/a", "attachment; filename=e.csv; filename*=UTF-8''%C3%A9.csv", "é.csv"),
        ("href='data:text/csv,r%C3%A9,4' download", "", "download.csv"),
    ],
)
def test_a_links_file_is_in_its_result(link, disposition, name):
    with Session(app_with(f"<a data-wci-id=get {link}>Get</a>", disposition)) as session:
        session.open()
        result = session.click("get")
        assert result.to_dict()["downloads"] == [{"name": name, "type": "text/csv", "size": 5}]
        assert result.downloads[0].content.decode() == "ré,4"
        assert session.wait(0).downloads == ()


def test_an_error_page_is_no_download():
    with Session(app_with("<a data-wci-id=get href=/files/a download>Get</a>", status="500 No")) as session:
        session.open()
        assert session.click("get").downloads == ()


@pytest.mark.parametrize(
    ("code", "names"),
    [
        (f"{SAVE}; {SAVE}; URL.revokeObjectURL(url)", ["_stock.csv"] * 2),
        (f"URL.revokeObjectURL(url); {SAVE}", []),
        ("location.href = url", ["download.csv"]),
        ("window.open(url)", ["download.csv"]),
    ],
)
def test_a_scripts_blob_is_saved_while_its_address_lasts(code, names):
    page = f"<button id=get>Get</button><script>get.onclick = () => {{ const url = {BLOB}; {code} }}</script>"
    with Session(app_with(page), annotate=True, scripts=True) as session:
        session.open()
        result = session.click("get")
        assert [(each.name, each.content.decode()) for each in result.downloads] == [(name, "ré,4") for name in names]
        assert "Get" in session.distil_outline()
        assert session.scripts.errors == []


@pytest.mark.parametrize(("old", "new"), [("Total,18", "Total,19"), (b"\0\1", b"\0\1\2")])
def test_replay_notices_another_file(tmp_path, old, new):
    def site(content):
        return {"/": "<a data-wci-id=get href=/a.csv>Get</a>", "/a.csv": content}

    with Session(site(old)) as session:
        session.open()
        session.click("get")
        session.trace.save(path := tmp_path / "trace.jsonl")
    replay(path, site(old))
    with pytest.raises(DivergenceError, match="downloads"):
        replay(path, site(new))
