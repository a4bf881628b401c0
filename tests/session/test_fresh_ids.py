import random
import string
import time
import uuid

import pytest

from tests.session.recordings import diff, recorded

TOKEN, OTHER_TOKEN = "a8Xk2Lp9Qw7Zr4Tn", "Zz1Hh7Yq0Bm5Xc3V"
UUID = "3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Galaxy_S24Ultra_512GB", "Galaxy_S23Ultra_128GB"),
        ("iPhone15ProMax256GB", "GalaxyS24Ultra512GB"),
        ("WH1000XM5Black2024", "QC45IIxWhite202301"),
        ("red-wool-sweater-42", "blue-silk-scarf-107"),
        ("v2-14-3-rc1-x86_64", "v30-1-22-b7-arm64v"),
        ("kundenzufriedenheit", "rechnungsstornierun"),
        (f"sk_live_{TOKEN}", f"sk_test_{TOKEN}"),
        (f"sk_live_{TOKEN}", f"sk_test_{OTHER_TOKEN}"),
        (f"sk_{TOKEN}", f"pk_{OTHER_TOKEN}"),
        (f"{TOKEN}-paid", f"{OTHER_TOKEN}-lost"),
        (f"order_17_{TOKEN}", f"order_18_{OTHER_TOKEN}"),
        (f"/orders/{TOKEN}/paid/go", f"/orders/{OTHER_TOKEN}/lost/go"),
        (f"ann:active:{TOKEN * 2}", f"ann:banned:{OTHER_TOKEN * 2}"),
        *((TOKEN, each) for each in ("TemplateNotFound", "JSONDecodeError1", "INVALIDSIGNATURE", "1234567890123456")),
        *((TOKEN, each) for each in ("0" * 16, "xxxxxxxxxxxxr4Tn", TOKEN.replace("8", "9"))),
        (UUID, str(uuid.UUID(int=0))),
        (UUID, "00000000-0000-4000-8000-000000000123"),
        (UUID, "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx"),
        (UUID, UUID.replace("0d", "0e")),
    ],
)
def test_a_changed_fact_is_no_fresh_id(old, new):
    assert diff(recorded(f"<p>You get {old}"), f"<p>You get {new}")
    assert diff(recorded(f"<p>You get {new}"), f"<p>You get {old}")


@pytest.mark.parametrize(
    "page",
    [
        *("<p>SHA-256: %s", "<p>Checksum of the file: %s", "<p>sha256:%s", "<p>Built from commit %s"),
        *("<pre>%s  app.tar.gz", "<dl><dt>MD5<dd>%s", "<p>Wallet 0x%s", "<img alt=Logo src=/logo.%s.png>"),
        "<table><tr><th>File<th>Digest<tr><td>a.zip<td>None<tr><td>b.zip<td>%s",
    ],
)
def test_a_checksum_is_a_fact_and_an_id_beside_it_is_not(page):
    old, new, *keys = (random.Random(seed).randbytes(20).hex() for seed in range(4))
    steps = recorded(f"<p>Key {keys[0]}</p>{page % old}")
    assert not diff(steps, f"<p>Key {keys[1]}</p>{page % old}")
    assert diff(steps, f"<p>Key {keys[1]}</p>{page % new}")


@pytest.mark.parametrize(
    ("old", "new", "is_fresh"),
    [
        (
            "salt: Ab12cd**************** hash: x+/Tea********",
            "salt: Report**************** hash: 123456********",
            True,
        ),
        ("API key sk_live_••••••••a8Xk", "API key sk_live_••••••••Zz1H", True),
        ("API key sk_live_••••••••a8Xk", "API key sk_test_••••••••Zz1H", False),
        ("Card ************4242", "Card ************1881", False),
    ],
)
def test_a_random_value_may_be_partly_hidden(old, new, is_fresh):
    assert bool(diff(recorded(f"<p>{old}"), f"<p>{new}")) != is_fresh


def drawn(alphabet, length):
    return lambda draw: "".join(draw.choices(alphabet, k=length))


@pytest.mark.parametrize(
    "make",
    [
        drawn(string.ascii_letters + string.digits, 16),
        drawn(string.ascii_letters + string.digits + "-_", 21),
        drawn(string.ascii_lowercase + string.digits, 24),
        drawn("0123456789ABCDEF", 32),
        lambda draw: "sk_live_" + drawn(string.ascii_letters + string.digits, 24)(draw),
        lambda draw: "01HZX3" + drawn("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 20)(draw),
        lambda draw: f"{draw.getrandbits(32):08x}-9a4d-11ef-8c21-5d6f7a8b9c0d",
        lambda draw: f"{int(time.time()):08x}5d6f7a8b9c{draw.getrandbits(24):06x}",
    ],
    ids=["base62", "nanoid", "cuid", "upper-hex", "labelled", "ulid", "uuid1", "objectid"],
)
def test_ids_of_one_generator_are_overlooked(make):
    draw = random.Random(0)
    old, new = ("".join(f"<p>Key {make(draw)}." for _ in range(100)) for _ in range(2))
    assert diff(recorded(old), new) == []
