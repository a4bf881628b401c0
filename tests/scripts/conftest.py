import re

import pytest

from wci_sim import Session


@pytest.fixture
def visit():
    """Opens a page with scripts on. Each `id=` of the markup also becomes a `data-wci-id=`."""
    sessions = []

    def visit(markup, files=None, **options):
        page = "<!doctype html><body>" + re.sub(r" id=([\w-]+)", r" id=\1 data-wci-id=\1", markup)
        site = {"/": page, "/next": "<p>next", "/other": "<p>other", **(files or {})}
        sessions.append(Session(site, scripts=True, **options))
        sessions[-1].open("/")
        return sessions[-1]

    yield visit
    for session in sessions:
        session.close()
