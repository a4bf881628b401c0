"""How a script or a style sheet is asked for, and the answers that a browser will not use as one."""

from wci_sim.dom.scripting import JAVASCRIPT_TYPE
from wci_sim.errors import RequestError
from wci_sim.net.fetching import SUBRESOURCE, FetchOptions
from wci_sim.net.messages import Response

_NEVER_SCRIPTS = ("audio/", "image/", "video/", "text/csv")


def options_for(cross_origin: str | None, *, is_module: bool = False) -> FetchOptions:
    """By the element's `crossorigin` attribute."""
    if cross_origin is None and not is_module:
        return SUBRESOURCE
    return FetchOptions("cors", "include" if (cross_origin or "").lower() == "use-credentials" else "same-origin")


def forbids_sniffing(response: Response) -> bool:
    return (response.header("x-content-type-options") or "").partition(",")[0].strip().lower() == "nosniff"


def check_classic_script_type(response: Response) -> None:
    served = response.media_type
    if served.startswith(_NEVER_SCRIPTS):
        raise RequestError(f"{response.url} is {served}")
    if forbids_sniffing(response) and not JAVASCRIPT_TYPE.fullmatch(served):
        raise RequestError(f"{response.url} is {served} with nosniff, and not JavaScript")
