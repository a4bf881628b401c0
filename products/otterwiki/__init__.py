"""A wiki: pages from the server, with the CodeMirror editor."""

from products.product import Product, has_text

product = Product(
    "otterwiki",
    pypi="otterwiki==2.26.1",
    prepare="git init pages; export OTTERWIKI_SETTINGS=$PWD/settings.cfg",
    serve="flask --app otterwiki.server run --host 127.0.0.1 --port $PORT",
    first_view=("/Home", "Welcome to your wiki"),
)


def save(user, message):
    user.click("Save", after="[Cancel]")
    user.fill("Commit Message", message)
    user.click("Save", after="Commit Message")


@product.task(has_text("pages/depots.md", "Oslo opens at **nine**"))
def write_a_page_and_preview_it(user):
    user.open("/")
    user.click("Create page")
    user.fill("Page name", "Depots")
    user.click("Create and open in editor")
    user.fill("content*", "# Depots\n\nOslo opens at **nine**.")
    user.click("Preview")
    user.see("Oslo opens at nine")
    save(user, "List the depots")


@product.task(has_text("pages/home.md", "**Parcels**"))
def format_text_with_the_toolbar(user):
    user.open("/Home/edit")
    user.fill("content*", "Parcels")
    user.act("press", "content*", "Control+a")
    user.click("Bold")
    save(user, "Shorten the welcome")


@product.task(has_text("pages/home/rates.csv", "Oslo,90"))
def attach_a_file(user):
    user.open("/Home")
    user.click("ellipsis v")
    user.click("Attachments")
    user.act("upload", "Choose*", {"name": "rates.csv", "content": "Oslo,90"})
    user.click("Upload")
