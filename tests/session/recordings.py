"""Record on one site, and see what replay says on another."""

from wci_sim import Session
from wci_sim.session import DivergenceError, replay


def recorded(site, *steps, **options):
    with Session({"/": site} if isinstance(site, str) else site, **options) as session:
        session.open()
        for step in steps:
            session.wait(step) if isinstance(step, int) else session.dispatch(step)
        return list(session.trace)


def diff(steps, site, **options):
    try:
        replay(steps, {"/": site} if isinstance(site, str) else site, **options)
    except DivergenceError as error:
        return error.diff
    return []


def taking_posts(page):
    def app(environ, start):
        text = {"/": page, "/api": "Done"}.get(environ["PATH_INFO"])
        start("200 OK" if text else "404 No", [("Content-Type", "text/html; charset=utf-8")])
        return [(text or "").encode()]

    return app
