"""Pieces of the plain selector with which the native parser finds a query's candidates."""

import re

from wci_sim.dom.text import ascii_lower

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*").fullmatch
# The parser stores these in camel case on SVG and MathML elements, where its own selectors then miss them.
_CAMEL_CASED = frozenset(
    """attributename attributetype basefrequency baseprofile calcmode clippathunits definitionurl diffuseconstant
    edgemode filterunits glyphref gradienttransform gradientunits kernelmatrix kernelunitlength keypoints keysplines
    keytimes lengthadjust limitingconeangle markerheight markerunits markerwidth maskcontentunits maskunits numoctaves
    pathlength patterncontentunits patterntransform patternunits pointsatx pointsaty pointsatz preservealpha
    preserveaspectratio primitiveunits refx refy repeatcount repeatdur requiredextensions requiredfeatures
    specularconstant specularexponent spreadmethod startoffset stddeviation stitchtiles surfacescale systemlanguage
    tablevalues targetx targety textlength viewbox viewtarget xchannelselector ychannelselector
    zoomandpan""".split()  # noqa: SIM905
)


def by_tag(name: str) -> str:
    return ascii_lower(name) if _PLAIN_NAME(name) else ""


def by_word(attribute: str, word: str, quirks: bool) -> str:
    """An id or a class."""
    if not _PLAIN_NAME(word):
        return f"[{attribute}]"
    return f"[{attribute}~={word} i]" if quirks else {"id": "#", "class": "."}[attribute] + word


def by_attribute(name: str) -> str:
    name = ascii_lower(name)
    return f"[{name}]" if _PLAIN_NAME(name) and name not in _CAMEL_CASED else ""


def by_feature(feature: str, quirks: bool = False) -> str:
    mark, name = feature[0], feature[1:]
    if mark in ".#":
        return by_word("class" if mark == "." else "id", name, quirks)
    return by_attribute(name) if mark == "[" else by_tag(feature)
