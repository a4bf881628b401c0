from http import HTTPStatus

import pytest

from tests.scripts import recorded
from wci_sim import Session

CASES = [
    pytest.param(*case[1:], id=f"{file.stem}: {case[0]}") for file in recorded.FILES for case in recorded.read(file)
]


@pytest.mark.parametrize(("page", "logged"), CASES)
def test_a_page_logs_what_it_does_in_chromium(page, logged):
    def app(environ, start_response):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        request = environ["REQUEST_METHOD"], environ["PATH_INFO"], environ.get("CONTENT_TYPE") or None, body
        status, content_type, text = recorded.answer(page, *request)
        start_response(f"{status} {HTTPStatus(status).phrase}", [("Content-Type", content_type)])
        return [text.encode()]

    with Session(app, scripts=True) as session:
        session.open("/")
        session.wait(recorded.SECONDS)
    assert logged
    assert [message.text for message in session.scripts.console] == logged, session.scripts.errors
