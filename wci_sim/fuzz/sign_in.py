"""Telling from a page whether its visitor is signed in, and which moves would end that."""

import re

from wci_sim.dom import urls
from wci_sim.fuzz.moves import ButtonPress, Link, Moves

_SIGN_IN = re.compile(r"(?<![a-z])(?:log|sign)[-_]?[io]n(?![a-z])", re.IGNORECASE)
_SIGN_OUT = re.compile(r"(?<![a-z])(?:(?:log|sign)[-_]?out|log[-_]?off)(?![a-z])", re.IGNORECASE)
_MOST_FIELDS = 4


def has_password(press: ButtonPress) -> bool:
    return any(field.control.attr("type") == "password" for field in press.fields)


def is_sign_in_form(press: ButtonPress) -> bool:
    """Forms that register or change a password have more fields, or more passwords."""
    return len(press.fields) <= _MOST_FIELDS and [f.control.attr("type") for f in press.fields].count("password") == 1


def ways_in(moves: Moves, status: int) -> set[str]:
    """How a page asks its visitor to sign in. One that has gained a way is shown to someone who has signed out."""
    ways = {
        "form": any(map(is_sign_in_form, moves.presses)),
        "link": any(_SIGN_IN.search(urls.path(link.url)) for link in moves.links),
        "status": status in (401, 403),
    }
    return {name for name, is_there in ways.items() if is_there}


def is_named_sign_out(move: Link | ButtonPress) -> bool:
    address = urls.path(move.url) if isinstance(move, Link) else move.form_key if move.is_default else ""
    return _SIGN_OUT.search(f"{move.node_id} {address}") is not None
