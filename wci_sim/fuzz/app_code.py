"""The app's own Python: which branches a step reached first, and the lines that no step reached."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from traceback import walk_stack
from typing import NamedTuple

from wci_sim.errors import UsageError
from wci_sim.fuzz.constants import Constants
from wci_sim.fuzz.probes import ProbedFile, probing
from wci_sim.importing import is_library

_TEST_FILE = re.compile(r"test_.*|.*_test\.py")


class Lines(NamedTuple):
    """Those in the functions of one file."""

    reached: int
    missed: list[int]


class AppCode:
    """It is all code that is not installed, or else the packages and folders in `source`."""

    def __init__(self, source: Sequence[str] = ()) -> None:
        self.branch_count = 0
        """How many statements and branches the steps have reached for the first time."""
        self._places = tuple(place for name in source for place in _places_of(name))
        self._files: dict[str, ProbedFile] = {}
        self._reached: defaultdict[str, set[int]] = defaultdict(set)
        self._last_run: dict[str, set[int]] = {}
        """What the last step ran."""
        self._met: dict[str, Constants] = {}
        """The files in which a step has run, and those of their packages."""
        self._codes: list[str] = []

    @contextmanager
    def measuring(self) -> Iterator[None]:
        callers = {frame.f_code.co_filename for frame, _ in walk_stack(None)}

        def is_app(path: str) -> bool:
            if not path.endswith(".py"):  # A compiled template has the name of its source.
                return False
            if self._places:
                return self._is_in_source(path)
            # A test suite can be far larger than its app. Only the test that is running may hold the app.
            return not is_library(path) and (path in callers or not _TEST_FILE.fullmatch(Path(path).name))

        with probing(is_app) as self._files:
            try:
                yield
            finally:
                self._collect()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """What runs inside is the app. An invariant, say, runs outside."""
        self._collect()
        yield
        self.branch_count += self._collect()
        for path in self._last_run:
            if path not in self._met:
                self._meet_with_its_package(path)

    def take_constants(self) -> list[str]:
        """What the functions that the last step ran compare with. Those of one function are given once."""
        return [each for path, lines in self._last_run.items() for each in self._met[path].of_new_functions(lines)]

    def take_codes(self) -> list[str]:
        """What looks like a code in the files that have been met since the last call."""
        taken, self._codes = self._codes, []
        return taken

    def lines(self) -> dict[str, Lines]:
        found = {}
        for path in sorted(self._met):
            file = self._files[path]
            reached = file.lines & self._reached[path]
            missed = file.lines - reached - file.unmeasured
            if reached or missed:
                name = os.path.realpath(path).removeprefix(f"{Path.cwd()}{os.sep}")
                found[name] = Lines(len(reached), sorted(missed))
        return found

    def _collect(self) -> int:
        """Empty the probes. Gives how many were reached for the first time."""
        self._last_run = dict(sorted((path, file.run.copy()) for path, file in self._files.copy().items() if file.run))
        new_count = 0
        for path, lines in self._last_run.items():
            self._files[path].run -= lines  # Another thread may have added more.
            new_count += len(lines - self._reached[path])
            self._reached[path] |= lines
        return new_count

    def _is_in_source(self, path: str) -> bool:
        return f"{os.path.realpath(path)}{os.sep}".startswith(self._places)

    def _meet_with_its_package(self, path: str) -> None:
        """A module of the app in which nothing has run is the most worth telling of."""
        folder = Path(path).parent
        is_app = bool(self._places) or (folder / "models.py").is_file()
        beside = sorted(each for each in self._files.copy() if is_app and Path(each).parent == folder)
        for each in (path, *beside):
            if each not in self._met:
                self._met[each] = Constants(self._files[each].source)
                self._codes += self._met[each].codes()


def _places_of(name: str) -> list[str]:
    """Each ends in a separator, be it a folder or a file."""
    if Path(name).exists():
        return [os.path.realpath(name) + os.sep]
    with suppress(ImportError, ValueError):
        if (spec := find_spec(name)) and (places := spec.submodule_search_locations or [spec.origin or ""]):
            return [os.path.realpath(place) + os.sep for place in places]
    raise UsageError(f"the source {name!r} is no folder, file or module")
