"""From whatever a user calls a site to the Site that serves it."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote

from wci_sim.errors import UsageError
from wci_sim.masking import quoted_address
from wci_sim.net.messages import Site
from wci_sim.net.static import DictSite, FolderSite
from wci_sim.net.wsgi import WsgiSite

SiteSource: TypeAlias = Mapping[str, str | bytes] | str | os.PathLike[str] | Callable[..., Any] | Site

_INNER_APP_NAMES = ("__wrapped__", "app", "application")


def is_url(source: SiteSource) -> bool:
    return isinstance(source, str) and source.lstrip()[:8].lower().startswith(("http://", "https://"))


def open_site(source: SiteSource) -> tuple[Site, str | None]:
    """The site, and the path of the page to start at if the source names one."""
    if isinstance(source, dict | Mapping):
        return DictSite(source), None
    if isinstance(source, Site):
        return source, None
    if is_url(source):
        from wci_sim.net.live import LiveSite

        return LiveSite(), None
    if isinstance(source, str | os.PathLike):
        return _open_path(os.fspath(source))
    if callable(source):
        return _open_app(source), None
    raise UsageError(
        f"a site is a WSGI or ASGI app, a folder, a file, a dict of pages or a URL, not {type(source).__name__}"
    )


def _open_path(name: str) -> tuple[Site, str | None]:
    if name.lstrip().startswith("<"):
        raise UsageError('the site looks like HTML, not a path: pass {"/": html}')
    path = Path(name)
    try:
        if name and path.is_dir():
            return FolderSite(path), None
        if path.is_file():
            return FolderSite(path.parent, home=path.name), "/" + quote(os.fsencode(path.name), safe="!$&'()*+,;=@")
    except OSError as error:
        raise UsageError(f"cannot open the site {name!r}: {error.strerror}") from None
    raise UsageError(f"no such file or folder: {quoted_address(name)} (a live site starts with http:// or https://)")


def _open_app(app: Callable[..., Any]) -> Site:
    site: Site
    if _is_asgi(app):
        from wci_sim.net.asgi import AsgiSite

        site = AsgiSite.of(app)
    else:
        site = WsgiSite(app)
    if "django.conf" in sys.modules and sys.modules["django.conf"].settings.configured:
        from wci_sim.net.django import DjangoSite

        return DjangoSite(site)
    return site


def _is_asgi(app: Any) -> bool:
    """Told by its arguments. Middleware that takes any, and passes them on, is of the kind of the app inside it."""
    import inspect

    # Asked of the instance, since middleware such as Sentry's picks a `__call__` for each.
    call = app if inspect.isroutine(app) or isinstance(app, type | partial) else app.__call__
    could_be_asgi, could_be_wsgi = _takes(call, 3), _takes(call, 2) and not inspect.iscoroutinefunction(call)
    if not (could_be_asgi or could_be_wsgi):
        name = getattr(app, "__name__", type(app).__name__)
        raise UsageError(
            f"{name} takes the arguments of neither a WSGI nor an ASGI app; if it builds one, call it first"
        )
    if could_be_asgi and could_be_wsgi:
        inner = next(filter(callable, (getattr(app, name, None) for name in _INNER_APP_NAMES)), None)
        return inner is not None and inner is not app and _is_asgi(inner)
    return could_be_asgi


def _takes(call: Callable[..., Any], count: int) -> bool:
    import inspect

    try:
        inspect.signature(call, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # native code, which has no signature to read
        pass
    return True
