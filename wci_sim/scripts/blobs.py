"""What a `blob:` URL holds. Its bytes stay in JavaScript until a download needs them."""

from wci_sim.dom import Document
from wci_sim.net import Response
from wci_sim.scripts.realm import Realm


def blob_response(document: Document, url: str) -> Response | None:
    """None unless the page has made the URL, and has not revoked it."""
    if (realm := document.observer(Realm)) is None:
        return None
    blobs = realm.network.blobs
    kept = blobs.pop(url, None)
    realm.calls.enter("handOverBlob", url)
    found = blobs.pop(url, None)
    if kept is not None:
        blobs[url] = kept
    return found and Response(200, [("content-type", found[0])] if found[0] else [], found[1].encode("latin-1"), url)
