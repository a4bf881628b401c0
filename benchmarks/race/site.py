"""What the race's server holds: the saved pages and the apps."""

import subprocess
from pathlib import Path

from benchmarks.race import inbox, orders, trains
from benchmarks.saved_pages import self_contained
from benchmarks.server import static

HERE = Path(__file__).parent
PACKAGES = HERE.parent / "node_modules"
BOARD_STYLE = """<style>.lanes { display: flex; gap: 1rem } .lane ul { list-style: none; padding: 0 }
.card { border: 1px solid #ccc } .card:hover { border-color: #36c } button { cursor: pointer }
.backdrop { position: fixed; inset: 0; background: #0008 } [role=status]:empty { display: none }</style>"""
BUNDLED = {
    "table": ("table.jsx", ""),
    "board": ("board.jsx", BOARD_STYLE),
    "list": ("list.js", '<link rel="stylesheet" href="/bootstrap.css">'),
    "trains": ("trains/main.js", ""),
}
AS_THEY_ARE = {
    "/bootstrap.css": PACKAGES / "bootstrap/dist/css/bootstrap.min.css",
    "/bootstrap.js": PACKAGES / "bootstrap/dist/js/bootstrap.bundle.min.js",
    "/alpine.js": PACKAGES / "alpinejs/dist/cdn.min.js",
    "/bulma.css": PACKAGES / "bulma/css/bulma.min.css",
    "/htmx.js": PACKAGES / "htmx.org/dist/htmx.min.js",
    "/jquery.js": PACKAGES / "jquery/dist/jquery.min.js",
    "/orders.js": HERE / "apps/orders.js",
}
BACK_ENDS = {"orders": orders.app, "trains": trains.app, "inbox": inbox.app}


def saved_pages(*, tuning, count):
    """One half is for tuning. The other is only for the figure, so that it shows the speed on pages never seen."""
    files = sorted((PACKAGES / "htmlparser-benchmark/files").iterdir())[0 if tuning else 1 :: 2][:count]
    return {f"/{file.name}": self_contained(file.read_bytes(), keeps_sheets=False) for file in files}


def bundled_app(name):
    source, head = BUNDLED[name]
    script = subprocess.run(["node", "build.mjs", f"apps/{source}"], cwd=HERE, check=True, stdout=subprocess.PIPE)
    page = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>{name}</title>{head}
<div id="root"></div><script src="/{name}.js"></script>"""
    return {f"/{name}": page.encode(), f"/{name}.js": script.stdout}


def site(rows, pages):
    """A WSGI app with these pages, and with each row's app at /ROW."""
    files = pages | {path: file.read_bytes() for path, file in AS_THEY_ARE.items()}
    for name in BUNDLED.keys() & rows:
        files |= bundled_app(name)
    serve_file = static(files)

    def app(environ, start_response):
        path = environ["PATH_INFO"]
        back_end = serve_file if path in files else BACK_ENDS.get(path.split("/")[1], serve_file)
        return back_end(environ, start_response)

    return app
