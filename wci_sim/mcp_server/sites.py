"""A SITE that is one file."""

from pathlib import Path
from urllib.parse import unquote

from wci_sim.errors import OffSiteError
from wci_sim.net.messages import Request, Response
from wci_sim.net.static import FolderSite


class OnePage(FolderSite):
    """Its scripts and policy files load from beside it, but the model cannot visit whatever else the folder holds."""

    def __init__(self, file: Path) -> None:
        super().__init__(file.parent, home=file.name)
        self._paths = ("/", f"/{file.name}")

    def answer(self, request: Request) -> Response:
        is_navigation = request.headers["accept"].startswith("text/html")
        if is_navigation and unquote(request.target.partition("?")[0]) not in self._paths:
            raise OffSiteError(f"{request.url} is not served, because the server was given one file and not its folder")
        return super().answer(request)
