"""A tracker: pages from the server, with jQuery."""

from products.product import Product, has_row

product = Product(
    "trac",
    pypi="trac==1.6 setuptools==80.9.0",
    prepare="""
        trac-admin env initenv --config=trac.ini Parcels sqlite:db/trac.db
        trac-admin env permission add anonymous TRAC_ADMIN""",
    serve="tracd --single-env --http11 --hostname 127.0.0.1 --port $PORT env",
    first_view=("/newticket", "Create New Ticket"),
)
DATABASE = "env/db/trac.db"


@product.task(has_row(DATABASE, "SELECT 1 FROM ticket WHERE summary = 'Lost lamp' AND owner = 'ada' AND type = 'task'"))
def file_a_ticket_after_its_live_preview(user):
    user.open("/newticket")
    user.fill("Summary:", "Lost lamp")
    user.fill("Description:*", "Last seen in **Oslo**")
    user.see("Last seen in Oslo")
    user.act("select", "Type:", "task")
    user.act("check", "assign")
    user.fill("to", "ada")
    user.click("Create ticket")


@product.task(has_row(DATABASE, "SELECT 1 FROM ticket WHERE resolution = 'wontfix'"))
def close_tickets_in_a_batch(user):
    user.open("/query?status=!closed")
    user.act("check", "Toggle group")
    user.click("Batch Modify")
    user.act("check", "resolve")
    user.act("select", "as", "wontfix")
    user.click("Change tickets")


@product.task(has_row(DATABASE, "SELECT 1 WHERE 'milestone2' NOT IN (SELECT name FROM milestone)"))
def remove_a_milestone(user):
    user.open("/admin")
    user.click("Milestones")
    user.act("check", "sel milestone2")
    user.click("Remove selected items")
