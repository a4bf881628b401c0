"""The JavaScript that runs in Chromium."""

from importlib.resources import files

ANIMATIONS, PAGE, SNAPSHOT, VERBS = (
    files(__package__).joinpath(f"{name}.js").read_text("utf-8").rstrip(";\n")
    for name in ("animations", "page", "snapshot", "verbs")
)
