"""Importing what may not be there: optional packages, and the user's own code, whose errors get one line."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple, cast

from wci_sim.errors import UsageError, WciError
from wci_sim.wording import shortened

_SHOWN_LENGTH = 500
_NOT_THE_USERS = (*(f"{Path(file).parent}{os.sep}" for file in (os.__file__, __file__)), "<frozen")
_INSTALLED = re.compile(r"[/\\](?:site|dist)-packages[/\\]")
_REFERENCE = re.compile(r"([\w.]+|(?:[A-Za-z]:)?[^:]+\.py):((?!\d)[\w.]+)(\(.*)?", re.DOTALL)


class Crash(NamedTuple):
    type_name: str
    message: str
    place: str
    """The innermost line of the user's own code, if any of it was running."""

    @classmethod
    def of(cls, error: BaseException, mask: Callable[[str], str] = str) -> "Crash":
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        place, step = "", error.__traceback__
        while step is not None:
            code = step.tb_frame.f_code
            if not is_library(code.co_filename):
                place = f"{code.co_filename.removeprefix(f'{Path.cwd()}{os.sep}')}:{step.tb_lineno} in {code.co_name}"
            step = step.tb_next
        return cls(type(error).__name__, mask(str(error)), place)

    def __str__(self) -> str:
        message = shortened(self.message, _SHOWN_LENGTH)
        return self.type_name + (f": {message}" if message else "") + (f" ({self.place})" if self.place else "")


@contextmanager
def users_code(failure: str) -> Iterator[None]:
    """What the user's own code raises becomes a UsageError that says where."""
    try:
        yield
    except (WciError, BrokenPipeError):
        raise
    except Exception as error:
        raise UsageError(f"{failure}: {Crash.of(error)}") from None


class Reference(NamedTuple):
    """How a command line names an object: `module:name` or `path/to/file.py:name`, or a call such as `…:name(1)`."""

    source: str
    attribute: str
    call: str
    """The arguments in their brackets, or nothing."""

    @classmethod
    def read(cls, text: str) -> "Reference | None":
        match = _REFERENCE.fullmatch(text)
        return match and cls(match[1], match[2], match[3] or "")

    def __str__(self) -> str:
        return f"{self.source}:{self.attribute}{self.call}"

    def maker(self) -> Callable[[], Any]:
        """What gives the object. Only for a call is that a new one each time."""
        found = import_named(self.source, self.attribute)
        if not self.call:
            return lambda: found
        if not callable(found):
            raise UsageError(f"{self.source}:{self.attribute} is not a function")
        self._arguments()

        @users_code(f"{self} failed")
        def make() -> Any:
            positional, named = self._arguments()  # afresh, as the function may change a list that it is given
            return found(*positional, **named)

        return make

    def code(self) -> tuple[str, str]:
        """The import and the expression that give the object in Python."""
        if self.source.endswith(".py"):
            found = f"import_named({self.source!r}, {self.attribute!r})"
            return "from wci_sim.importing import import_named\n", found + self.call
        return f"from {self.source} import {self.attribute.partition('.')[0]}\n", self.attribute + self.call

    def _arguments(self) -> tuple[list[Any], dict[Any, Any]]:
        import ast

        with suppress(SyntaxError, ValueError, TypeError):
            match ast.parse(f"f{self.call}", mode="eval").body:
                case ast.Call(ast.Name(), positional, named):
                    values = {each.arg: ast.literal_eval(each.value) for each in named}
                    return [ast.literal_eval(each) for each in positional], values
        raise UsageError(f"the arguments in {self} must be literals, as in create_app('testing', debug=True)")


def import_named(source: str, attribute: str) -> Any:
    """An object of the user's own, from `path/to/file.py` or a module that the working directory can import."""
    sys.path.insert(0, str(Path.cwd()))
    with users_code(f"cannot import {source}"):
        module = _import_file(Path(source)) if source.endswith(".py") else import_module(source)
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise UsageError(f"{source} has nothing named {attribute}") from None


def _import_file(path: Path) -> ModuleType:
    """Under the name that it has in its package, if any, so that it can import its neighbours and they it."""
    if not path.is_file():
        raise UsageError(f"no such file: {str(path)!r}")
    path = path.resolve()
    root = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    sys.path.insert(0, str(root))
    name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    if "." not in path.stem and getattr(module := import_module(name), "__file__", None) == str(path):
        return module
    # Its name is taken, as `site.py` is, or is none that a module can have.
    spec = cast("Any", spec_from_file_location(str(path).replace(".", "_"), path))
    if spec.name not in sys.modules:
        sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    return sys.modules[spec.name]


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise UsageError(f'{purpose} needs the {extra} extra: run `pip install ".[{extra}]"` in a clone') from None


def accepted(function: Callable[..., Any], **arguments: Any) -> dict[str, Any]:
    """Those of the arguments for which a user's function has a parameter by name."""
    from inspect import signature

    try:
        return {name: arguments[name] for name in signature(function).parameters if name in arguments}
    except ValueError:  # Compiled code need not have a signature.
        return {}


def files_behind(function: object) -> list[Path]:
    """The source of a function's module, and of the user's own modules that it has imported, however indirectly.

    A package counts whole, since which of its modules are loaded depends on what else has run.
    """
    found: set[str] = set()
    pending, packages = [_module_of(function)], list[str]()
    for module in pending:
        names = getattr(module, "__dict__", {})
        if (path := names.get("__file__")) and path not in found and not (found and is_library(path)):
            found.add(path)
            pending += map(_module_of, list(names.values()))
            packages += () if is_library(path) else names.get("__path__", ())
    whole = {*map(Path, found), *(path for package in packages for path in Path(package).rglob("*.py"))}
    return sorted(filter(Path.is_file, whole))


def is_users_own(value: object) -> bool:
    """Whether its class, or itself if it is a class or a function, is from no library."""
    return not is_library(getattr(_module_of(value), "__file__", None) or "")


def _module_of(value: Any) -> object:
    """By its type, since a lazy proxy, such as an SDK's default client, sets itself up when it is asked anything."""
    kind = type(value)
    if issubclass(kind, ModuleType):
        return value
    return sys.modules.get((value if issubclass(kind, type | FunctionType | MethodType) else kind).__module__)


def is_library(path: str) -> bool:
    return path.startswith(_NOT_THE_USERS) or _INSTALLED.search(path) is not None
