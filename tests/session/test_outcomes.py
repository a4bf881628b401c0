import base64
import random
import time
import uuid

import pytest

from wci_sim.session.outcomes import differences


def differ(recorded, replayed):
    return bool(list(differences({"desc": recorded}, {"desc": replayed})))


@pytest.mark.parametrize(
    ("recorded", "replayed"),
    [
        ("PAYMENT_SUCCEEDED", "PAYMENT_CANCELLED"),
        ("ERROR_404_NOT_FOUND", "ERROR_410_NOT_FOUND"),
        ("INTERNATIONALIZATION", "INSTITUTIONALIZATION"),
        ("2 Marshmallows", "7 Marshmallows"),
        ("Cart: 1 Marker", "Cart: 12 Novels"),
        ("Market 12 items", "Market 99 items"),
        ("Monitor 3 May", "Sunhat 3 May"),
        ("/orders/aB3dE5fG7hJ9kL1mN3p/paid", "/orders/aB3dE5fG7hJ9kL1mN3p/lost"),
    ],
)
def test_words_are_not_taken_for_tokens_or_dates(recorded, replayed):
    assert differ(recorded, replayed)


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("size", [16, 32])
def test_base64_tokens_are_overlooked(encode, size):
    draw = random.Random(0).randbytes
    tokens = [encode(draw(size)).decode() for _ in range(100)]
    assert [token for token in tokens if differ(f"Key {tokens[0]}.", f"Key {token}.")] == []


@pytest.mark.parametrize("layout", ["%a %b %e %H:%M:%S %Y", "%A, %d %B %Y", "%b %d, %Y"])
def test_dates_are_overlooked(layout):
    dates = [time.strftime(layout, time.gmtime(day * 1_234_567)) for day in range(100)]
    assert [date for date in dates if differ(dates[0], date)] == []


@pytest.mark.parametrize(
    "make",
    [
        lambda draw: base64.b32encode(draw(10)).decode(),
        lambda draw: f"ord_{draw(8).hex()}",
        lambda draw: f"order-{uuid.UUID(bytes=draw(16))}",
    ],
)
def test_ids_are_overlooked_whatever_they_happen_to_spell(make):
    draw = random.Random(0).randbytes
    ids = [make(draw) for _ in range(300)]
    assert [each for each in ids if differ(ids[0], each)] == []
