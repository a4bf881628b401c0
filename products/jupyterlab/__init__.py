"""Lumino widgets and CodeMirror, with a kernel behind a WebSocket."""

import secrets

from products.product import Product, has_text

TOKEN = secrets.token_hex()

product = Product(
    "jupyterlab",
    pypi="jupyterlab==4.6.6",
    serve=f"env JUPYTER_TOKEN={TOKEN} jupyter-lab --config settings.json --ip 127.0.0.1 --port $PORT",
    first_view=(f"/lab?reset&token={TOKEN}", "Markdown File"),
)


def open_lab(user):
    user.open(product.first_view[0])
    user.see("Markdown File")


@product.task(has_text("answer.ipynb", '"1764"'))
def run_a_cell_and_save_the_notebook(user):
    open_lab(user)
    user.click("*Python 3*", after="Notebook")
    user.see("Idle")
    user.fill("*content*", "42 * 42", after="[ ]:")
    user.click("Run")
    user.click("Run Selected Cell*")
    user.see("1764")
    user.click("Save and create checkpoint*")
    user.fill("File name", "answer.ipynb")
    user.click("Rename and Save")


@product.task(has_text("notes.txt", "Deliver by noon."))
def edit_a_file_and_save_it_from_the_menu(user):
    open_lab(user)
    user.act("double_click", "*notes.txt*")
    user.fill("content*", "Deliver by noon.")
    user.click("File")
    user.click("Save Text*")


@product.task(lambda folder: (folder / "reports").is_dir())
def make_and_name_a_folder(user):
    open_lab(user)
    user.click("New Folder*")
    user.fill("*", "reports", after="Modified")
    user.act("press", "*", "Enter", after="Modified")
