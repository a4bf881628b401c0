"""The style sheets that lie beside a page that is read as a file."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from wci_sim.cli.output import say
from wci_sim.dom import Document
from wci_sim.errors import RequestError, UsageError
from wci_sim.files import read_bounded


def use_sheets_beside(document: Document, name: str) -> None:
    """Style the page of the file `name`, or of standard input for `-`, and tell of each sheet that is passed over."""
    page = Path(name).absolute()

    def read(url: str) -> bytes | None:
        parts = urlsplit(url)
        if name == "-" or parts.scheme != "file" or parts.netloc:
            raise RequestError("it does not lie beside the page")
        path = url2pathname(parts.path)
        # A site's own `/static/site.css` is looked for under the page's folder.
        for place in (Path(path), page.parent / path.lstrip("/\\")):
            try:
                if place.suffix.lower() == ".css" and place.is_file():
                    return read_bounded(str(place))
            except (OSError, UsageError) as error:
                raise RequestError(str(error)) from None
        return None

    for failure in document.styles.use_sheets(read, page.as_uri()).take_news():
        say(failure)
