"""A forge: pages from the server, with Vue, Fomantic UI, htmx and the Monaco editor."""

import subprocess

from products.product import Product, has_row

product = Product(
    "gitea",
    conda_forge="gitea=1.25.5",
    prepare="""
        export GITEA_WORK_DIR=$PWD
        if [ $(id -u) = 0 ]; then sed -i '1i I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true' app.ini; fi
        gitea --config app.ini migrate
        gitea --config app.ini admin user create --username ada --password lamp-post-42 --email ada@example.test""",
    serve="gitea --config app.ini web --port $PORT",
    first_view=("/user/login", "Username or Email Address"),
)
DATABASE = "data/gitea.db"


def sign_in(user, path):
    user.open(f"/user/login?redirect_to={path}")
    user.fill("Username or Email Address", "ada")
    user.fill("Password", "lamp-post-42")
    user.click("Sign In", after="Password")


@product.task(has_row(DATABASE, "SELECT 1 FROM repository JOIN label ON repo_id = repository.id WHERE NOT is_empty"))
def create_a_repository_with_labels(user):
    sign_in(user, "/repo/create")
    user.fill("Repository Name", "parcels")
    user.click("Select an issue label set.")
    user.click("Default (bug*")
    user.act("check", "Initialize Repository*")
    user.click("Create Repository")


@product.task(has_row(DATABASE, "SELECT 1 FROM issue JOIN issue_label ON issue_id = issue.id WHERE is_closed"))
def file_label_and_close_an_issue(user):
    sign_in(user, "/ada/parcels/issues")
    user.click("New Issue")
    user.fill("Title", "Lost lamp")
    user.fill("Leave a comment", "Last seen in Oslo")
    user.click("Labels", after="Leave a comment")
    user.click("bug*")
    user.click("Create Issue")
    user.click("Close Issue")


def is_committed(folder):
    command = ["git", "--git-dir", "data/gitea-repositories/ada/parcels.git", "show", "main:depots.txt"]
    return subprocess.run(command, cwd=folder, capture_output=True).stdout == b"Oslo opens at nine"


@product.task(is_committed)
def commit_a_file_from_the_editor(user):
    sign_in(user, "/ada/parcels")
    user.click("Add File")
    user.click("New File")
    user.fill("Name your file…", "depots.txt")
    user.fill("Editor content*", "Oslo opens at nine")
    user.click("Commit Changes")
