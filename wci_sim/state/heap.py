"""Finding objects that nothing lists, such as an app's open connections."""

import gc
import sys
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


def instances_of(kind: type[T]) -> list[T]:
    """For a class that is written in Python or made at run time, since the instances of those refer to it."""
    kinds = [kind]
    for each in kinds:
        kinds += each.__subclasses__()
    gc.unfreeze()  # The collector does not search what a program has frozen.
    # By its type, since a lazy object would be evaluated if it were asked for its class.
    return [each for each in gc.get_referrers(*kinds) if issubclass(type(each), kind)]


def globals_that_are(value: object) -> list[tuple[ModuleType, str]]:
    """Each module that has it, with its name there."""
    modules = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
    return [(module, name) for module in modules for name, each in vars(module).copy().items() if each is value]
