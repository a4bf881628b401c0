"""`wci-sim init`"""

from itertools import islice
from pathlib import Path
from typing import Any

import click

from wci_sim.cli.inputs import session_options, site_maker
from wci_sim.cli.output import emit, prints_set_aside, say, terminal_line
from wci_sim.context import USUAL_PATHS
from wci_sim.errors import UsageError
from wci_sim.importing import users_code
from wci_sim.wording import counted

_FOLLOWED_PAGES = 50


@click.command()
@click.argument("site", default=".")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="By default SITE's folder, or else here.")
@click.option("--pages", type=click.IntRange(1), help=f"The most to read: all of a folder, else {_FOLLOWED_PAGES}.")
@session_options
@prints_set_aside()
def init(site: str, out: Path | None, pages: int | None, **options: Any) -> None:
    """Draft wci.txt, wci.json and wci.md from the scopes of SITE. No file is overwritten.

    A folder is read whole. Any other site is read by following its links, and no form is sent.
    """
    from wci_sim import scaffold
    from wci_sim.session import Session

    source, survey = site_maker(site)(), scaffold.Survey()
    options["context"] = False  # The files that are there may be the reason for a new draft.
    path = Path(source) if isinstance(source, str) and "://" not in source else None
    with users_code("the site failed"), Session(source, **options) as session:
        if path is not None and path.is_dir():
            documents = islice(scaffold.pages_in_folder(session, path), pages)
        else:
            documents = islice(scaffold.pages_by_links(session), pages or _FOLLOWED_PAGES)
        for document in documents:
            survey.add(document)
    say(f"found {counted(len(survey.scopes), 'scope')} on {counted(survey.page_count, 'page')}")
    if not survey.scopes and not options["annotate"]:
        say("add --annotate to derive scopes from forms and landmarks")

    folder = out or (Path() if path is None else path if path.is_dir() else path.parent)
    for name, text in scaffold.draft_files(survey).items():
        places = (folder / place.lstrip("/") for place in USUAL_PATHS[name])
        if kept := next((place for place in places if place.exists() or place.is_symlink()), None):
            say(f"kept {kept}, which is there already")
        else:
            _create(folder / name, text)


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    emit(terminal_line(str(path)))
