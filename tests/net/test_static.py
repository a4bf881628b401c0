import subprocess
import sys

import pytest

from wci_sim import limits
from wci_sim.errors import LimitError, UsageError
from wci_sim.net import Client

PAGES = {"index.html": "home", "docs/index.html": "docs", "café.html": "é", "wci.txt": "x", ".well-known/a.txt": "a"}


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "site"
    for name, text in PAGES.items():
        (root / name).parent.mkdir(exist_ok=True, parents=True)
        (root / name).write_bytes(text.encode())
    return root


@pytest.fixture(params=["folder", "dict", "dict with slashes"])
def client(request, folder):
    slashed = {f"/{name}": text for name, text in PAGES.items()}
    return Client({"folder": folder, "dict": PAGES, "dict with slashes": slashed}[request.param])


def test_pages_and_types(client):
    assert [client.fetch(url).body.decode() for url in ("/", "/café.html?x", "/.well-known/a.txt")] == [
        "home",
        "é",
        "a",
    ]
    assert [client.fetch(url).media_type for url in ("/", "/wci.txt")] == ["text/html", "text/plain"]
    assert [client.fetch(url).status for url in ("/missing", "/wci.txt/", "/%00", "/" + "x" * 5000)] == [404] * 4
    assert (client.lacks("/wci.json"), client.lacks("/wci.txt")) == (True, False)


def test_directory_redirects_to_its_slash(client):
    response = client.fetch("/docs?a=1")
    assert (response.url, response.body) == ("http://site.test/docs/?a=1", b"docs")


def test_post_gets_the_page(client):
    assert client.fetch("/docs", method="POST", body=b"a=1").body == b"docs"
    assert client.requests[-1].body == b"a=1"


def test_only_text_in_a_dict_has_a_charset(folder):
    sites = [{"/": "é"}, {"/": b"\xe9"}, folder]
    assert [Client(site).fetch("/").charset for site in sites] == ["utf-8", None, None]


def test_dict_is_read_at_each_request():
    pages = {"/bad": 3, "/a%20b": "encoded", "/find?q=1": "found"}
    client = Client(pages)
    pages["/"] = "late \ud800"
    assert [client.fetch(url).body.decode() for url in ("/", "/a b", "/find?q=1")] == [
        "late \ufffd",
        "encoded",
        "found",
    ]
    with pytest.raises(UsageError, match="'/bad' must be str or bytes"):
        client.fetch("/bad")


@pytest.mark.parametrize(
    "path",
    [
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/..%2fsecret.txt",
        "/docs/%2e%2e%2f%2e%2e%2fsecret.txt",
        "/..%5csecret.txt",
        "/link.txt",
        "/up/secret.txt",
        "/.env",
        "/%2eenv",
        "/env.txt",
        "/loop",
    ],
)
def test_nothing_outside_the_folder_and_no_dotfile_is_served(folder, path):
    (folder.parent / "secret.txt").write_text("secret")
    (folder / ".env").write_text("secret")
    for name, target in {"link.txt": "../secret.txt", "up": "..", "env.txt": ".env", "loop": "loop"}.items():
        (folder / name).symlink_to(target)
    assert Client(folder).fetch(path).status == 404


def test_link_within_the_folder_is_served(folder):
    (folder / "latest").symlink_to("docs")
    assert Client(folder).fetch("/latest/").body == b"docs"


def test_single_file_is_at_the_root_and_at_its_name_among_its_neighbours(folder):
    (folder / "my #1.tpl").write_text("page")
    client = Client(str(folder / "my #1.tpl"))
    assert client.start_url == "http://site.test/my%20%231.tpl"
    assert [client.fetch(url).body for url in (client.start_url, "/", "/wci.txt")] == [b"page", b"page", b"x"]
    assert client.fetch("/").media_type == "text/html"


def test_file_past_the_limit_is_refused(folder):
    with (folder / "big.html").open("wb") as file:
        file.truncate(limits.PAGE_BYTES + 1)
    with pytest.raises(LimitError, match="32 MB"):
        Client(folder).fetch("/big.html")


def test_static_site_loads_no_network_library():
    code = "import sys, wci_sim.net as n; n.Client({}).fetch('/'); assert not {'socket', 'asyncio'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
