"""The hashes of an `integrity` attribute: https://w3c.github.io/webappsec-subresource-integrity/"""

import re
from binascii import b2a_base64
from typing import NamedTuple

from wci_sim.errors import RequestError
from wci_sim.net.messages import Response

_DIGEST = re.compile(r"sha-?(256|384|512)-([A-Za-z0-9+/_-]+)=*(?:\?.*)?")


class Digest(NamedTuple):
    algorithm: str
    value: str
    """In base 64, without padding."""


def read_digests(text: str) -> set[Digest]:
    """Any word that is no hash of a known kind is passed over."""
    found = filter(None, map(_DIGEST.fullmatch, text.split()))
    return {Digest(f"sha{each[1]}", each[2].replace("-", "+").replace("_", "/")) for each in found}


def digest_of(body: bytes, algorithm: str) -> Digest:
    import hashlib

    return Digest(algorithm, b2a_base64(hashlib.new(algorithm, body).digest()).decode().rstrip("=\n"))


def check_integrity(response: Response, integrity: str) -> None:
    """Raise unless the body has one of the hashes of the strongest kind that is given."""
    if digests := read_digests(integrity):
        if response.type == "opaque":
            raise RequestError(f"{response.url} is of another origin, so its integrity can only be checked with CORS")
        if (found := digest_of(response.body, max(digests).algorithm)) not in digests:
            raise RequestError(f"{response.url} fails its integrity check: its {found.algorithm} is {found.value}")
