"""The answer that a `data:` URL holds in itself."""

from wci_sim.dom import urls
from wci_sim.errors import RequestError
from wci_sim.net.messages import Response


def data_response(url: str) -> Response:
    """Raises `RequestError` if the URL is malformed."""
    if (found := urls.read_data(url)) is None:
        raise RequestError("a data: URL is malformed")
    return Response(200, [("content-type", found[0])], found[1], url)
