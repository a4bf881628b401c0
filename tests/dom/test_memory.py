import gc
import sys
import threading
import weakref
from collections import deque

import pytest

from wci_sim import Session, parse_html
from wci_sim.dom import memory

PAGE = """<title>Tea</title><style>.shut { display: none }</style><iframe src=/frame></iframe>
<form><input data-wci-id=name data-wci-role=form><input type=radio name=size><button>Order</button></form>
<script>document.body.append("Open"); document.forms[0].oninput = () => {}; setInterval(() => {}, 50)</script>"""
SITE = {"/": PAGE, "/next": PAGE, "/frame": "<p>Hours"}
LARGE = b"<p>" + b"x" * (1 << 20)

every_kind_of_session = pytest.mark.parametrize(
    "options", [{}, {"annotate": True}, {"annotate": True, "scripts": True}], ids=["plain", "annotated", "scripted"]
)


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def visit(session, path):
    session.open(path)
    session.distil_outline()
    session.distil_json()
    assert session.fill("name", "Ada")
    return weakref.ref(session.document)


def alive(references):
    return sum(reference() is not None for reference in references)


@pytest.mark.parametrize("held", [0, 6], ids=["dropped at once", "dropped when old"])
@pytest.mark.parametrize("collects", [False, True])
def test_large_pages_do_not_pile_up_and_cost_no_full_collection(no_collector, held, collects):
    if collects:
        gc.enable()
    full_collections = gc.get_stats()[2]["collections"]
    latest, references = deque(maxlen=held), []
    for _ in range(150):
        latest.append(document := parse_html(LARGE))
        references.append(weakref.ref(document))
    assert alive(references) < 40
    assert gc.get_stats()[2]["collections"] == full_collections


@every_kind_of_session
@pytest.mark.parametrize("is_closed", [False, True])
def test_the_pages_of_a_dropped_session_and_its_forks_are_freed(no_collector, options, is_closed):
    memory.free_dropped_pages()
    markup_before = memory.Weight._total
    session = Session(SITE, **options)
    references = [visit(session, "/"), visit(session, "/next"), visit(session.fork(), "/")]
    if is_closed:
        session.close()
    del session
    memory.free_dropped_pages()
    assert (alive(references), memory.Weight._total) == (0, markup_before)


@every_kind_of_session
def test_what_is_still_held_goes_on_working(no_collector, options):
    session = Session(SITE, **options)
    visit(session, "/")
    field, bridge = session.document.query_selector("input"), session.bridge
    visit(session, "/next")
    fork = session.fork()
    del session
    memory.free_dropped_pages()
    assert (field.value, field.form.elements[0], field.owner_document.title) == ("Ada", field, "Tea")
    assert bridge.fill("name", "Grace")
    fork.back()
    assert fork.document.query_selector("input").value == "Ada"


def test_the_pages_of_other_threads_are_left_whole():
    titles, stop = set(), threading.Event()

    def read_pages():
        while not stop.is_set():
            element = parse_html(PAGE).query_selector("input")
            titles.add(element.form.owner_document.title)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    reader = threading.Thread(target=read_pages)
    reader.start()
    try:
        for _ in range(30):
            memory.free_dropped_pages()
        assert reader.is_alive()
    finally:
        stop.set()
        reader.join()
        sys.setswitchinterval(interval)
    assert titles == {"Tea"}


@pytest.mark.parametrize("was_enabled", [True, False])
def test_the_collector_is_left_as_it_was(no_collector, was_enabled):
    if was_enabled:
        gc.enable()
    with Session(SITE, annotate=True) as session:
        visit(session, "/")
    memory.free_dropped_pages()
    assert gc.isenabled() == was_enabled
