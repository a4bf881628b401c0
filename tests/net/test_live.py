import gzip
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.net.apps import Recorder, in_forked_process, redirect, serving
from wci_sim.clock import RealClock
from wci_sim.errors import OffSiteError, RequestError, UsageError
from wci_sim.net import Client


def test_form_cookie_redirect_and_compression():
    app = Recorder(
        {
            "/login": redirect("/home", 303, [("Set-Cookie", "id=1; Secure"), ("Set-Cookie", "b=2")]),
            "/home": (200, [("Content-Encoding", "gzip")], gzip.compress(b"welcome")),
        }
    )
    with serving(app) as origin, closing(Client(f"{origin}/start")) as client:
        assert (client.is_live, type(client.clock), client.start_url) == (True, RealClock, f"{origin}/start")
        assert client.fetch("login", method="POST", body=b"a=1", referrer=client.start_url).body == b"welcome"
    assert (app.seen[0]["body"], app.seen[0]["HTTP_ORIGIN"]) == (b"a=1", origin)
    assert app.last["HTTP_COOKIE"] == "id=1; b=2"


def test_another_origin_is_reached_only_when_allowed():
    other = Recorder()
    with serving(other) as other_origin, serving(Recorder({"/": redirect(other_origin)})) as origin:
        with pytest.raises(OffSiteError):
            Client(origin).fetch("/")
        with pytest.raises(UsageError, match="base_url"):
            Client(origin, base_url=other_origin)
        assert other.seen == []
        assert Client(origin, allow_origins=[other_origin]).fetch("/").url == f"{other_origin}/"


def test_proxy_and_netrc_of_the_environment_are_ignored(monkeypatch, tmp_path):
    proxy, app = Recorder(), Recorder()
    (tmp_path / "netrc").write_text("default login ann password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with serving(proxy) as proxy_origin, serving(app) as origin:
        monkeypatch.setenv("http_proxy", proxy_origin)
        monkeypatch.setenv("no_proxy", "")
        Client(origin).fetch("/")
    assert proxy.seen == []
    assert "HTTP_AUTHORIZATION" not in app.last


def test_refused_connection_names_the_url_but_not_the_password():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        client = Client(f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        client.secrets.add("hunter2")
        with pytest.raises(RequestError, match=r"/login\?pw=\*{8} failed"):
            client.fetch("/login?pw=hunter2")


@pytest.mark.parametrize("limit", ["live.SILENCE_SECONDS", "bodies.ANSWER_SECONDS"])
def test_slow_server_times_out(monkeypatch, limit):
    monkeypatch.setattr(f"wci_sim.net.{limit}", 0.05)
    done = threading.Event()

    def trickle():
        while not done.wait(0.01):
            if limit == "bodies.ANSWER_SECONDS":
                yield b"."

    with serving(Recorder({"/": (200, [], trickle())})) as origin, pytest.raises(RequestError, match="timed out"):
        Client(origin).fetch("/")
    done.set()


def test_truncated_body_is_an_error():
    with serving(Recorder({"/": (200, [("Content-Length", "99")], b"half")})) as origin, pytest.raises(RequestError):
        Client(origin).fetch("/")


def test_a_get_is_sent_again_when_a_kept_connection_has_closed():
    def serve(server):
        for _ in range(2):
            with server.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
                connection.recv(65536)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=[server], daemon=True).start()
        with closing(Client(f"http://127.0.0.1:{server.getsockname()[1]}")) as client:
            assert [client.fetch("/").body for _ in range(2)] == [b"ok", b"ok"]


def test_the_body_of_a_redirect_is_not_read():
    app = Recorder({"/a": (302, [("Location", "/b"), ("Content-Encoding", "gzip")], b"plain")})
    assert Client(app).fetch("/a").url.endswith("/b")


def test_headers_that_trickle_time_out(monkeypatch):
    monkeypatch.setattr("wci_sim.net.bodies.ANSWER_SECONDS", 0.1)

    def trickle(server):
        with suppress(OSError), server.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-A: ")
            while True:
                connection.sendall(b"a")
                time.sleep(0.01)

    with socket.create_server(("127.0.0.1", 0)) as server:
        (thread := threading.Thread(target=trickle, args=[server], daemon=True)).start()
        client = Client(f"http://127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(RequestError, match="timed out"):
            client.fetch("/")
        thread.join(10)
        assert not thread.is_alive()


def test_a_forked_process_has_connections_of_its_own():
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n%5d" % self.client_address[1])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with closing(Client(f"http://127.0.0.1:{server.server_port}")) as client:
            port = client.fetch("/").body
            assert in_forked_process(lambda: (client.fetch("/").body, client.close())[0]) != port
            assert client.fetch("/").body == port
        server.shutdown()


@contextmanager
def answering(*answers, tls=None):
    """A client of a server that sends each of these on a connection of its own, and what waits for it to close one."""
    closed = threading.Semaphore(0)

    def serve(server):
        for answer in answers:
            plain = server.accept()[0]
            with suppress(OSError), tls.wrap_socket(plain, server_side=True) if tls else plain as connection:
                connection.recv(65536)
                connection.sendall(answer)
            closed.release()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=[server], daemon=True).start()
        with closing(Client(f"{'https' if tls else 'http'}://127.0.0.1:{server.getsockname()[1]}")) as client:
            yield client, closed.acquire


OK = b"HTTP/1.1 200 Fine\r\nContent-Length: 2\r\n\r\nok"


@pytest.mark.parametrize(
    "answer",
    [
        OK,
        OK + b" and more",
        OK + OK.replace(b"ok", b"no"),
        OK.replace(b"\r", b""),
        b"HTTP/1.0 200 Fine\r\n\r\nok",
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK,
        b"HTTP/1.1 200 Fine\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\nLink: late\r\n\r\n",
        OK.replace(b"\r\n", b"\r\nContent-Length: 2\r\n", 1),
        OK.replace(b"\r\n", b"\r\nX-Long: a\r\n b\r\nX-Odd: \x01\xe9\r\n", 1),
    ],
)
def test_each_way_to_frame_an_answer(answer):
    with answering(answer) as (client, _):
        response = client.fetch("/")
    assert (response.status, response.reason, response.body, response.header("link")) == (200, "Fine", b"ok", None)


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"Hello",
        OK[:20],
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n",
        OK[:19] + b"X: " + b"a" * 999_999,
    ],
    ids=["empty", "not HTTP", "cut in the headers", "cut between chunks", "endless header"],
)
def test_a_broken_answer_is_an_error(answer):
    with answering(answer) as (client, _), pytest.raises(RequestError, match=r"127\.0\.0\.1"):
        client.fetch("/")


def test_the_answer_to_head_has_no_body_to_wait_for():
    with answering(OK[:-2]) as (client, _):
        assert client.fetch("/", method="HEAD").header("content-length") == "2"


def test_a_post_is_not_sent_on_a_connection_that_has_closed():
    with answering(OK, OK) as (client, wait_for_close):
        client.fetch("/")
        wait_for_close()
        assert client.fetch("/", method="POST").body == b"ok"


def test_a_post_is_never_sent_twice():
    def serve(server):
        with server.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(OK)
            connection.recv(65536)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=[server], daemon=True).start()
        with closing(Client(f"http://127.0.0.1:{server.getsockname()[1]}")) as client:
            client.fetch("/")
            with pytest.raises(RequestError, match="closed the connection"):
                client.fetch("/", method="POST")


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
@pytest.mark.parametrize(("address", "is_trusted"), [("127.0.0.1", True), ("127.0.0.1", False), ("127.0.0.2", True)])
def test_a_certificate_must_be_trusted_and_name_the_host(tmp_path, monkeypatch, address, is_trusted):
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=a -keyout key -out cert"
    subprocess.run([*command.split(), "-addext", f"subjectAltName=IP:{address}"], cwd=tmp_path, check=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert") if is_trusted else "")
    with answering(OK, tls=tls) as (client, _):
        if is_trusted and address == "127.0.0.1":
            assert client.fetch("/").body == b"ok"
        else:
            with pytest.raises(RequestError, match="certificate"):
                client.fetch("/")
