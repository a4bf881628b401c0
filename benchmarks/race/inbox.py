"""The race's inbox, in which htmx swaps in parts that the server renders, with Alpine and Bulma. It stores nothing."""

from flask import Flask, get_template_attribute, render_template, request

FOLDERS = ["Inbox", "Receipts", "Travel", "Team", "Newsletters"]
FOLDER_SIZE = 30
SENDERS = ["Billing", "Front desk", "Help desk", "Payroll", "Security", "Shipping", "Workshop"]
TOPICS = ["Invoice", "Delivery", "Meeting", "Renewal", "Repair"]

app = Flask(__name__, template_folder="apps")


def messages_in(folder):
    first = 100 * (1 + FOLDERS.index(folder))
    return range(first, first + FOLDER_SIZE)


def subject(number):
    return f"{TOPICS[number % len(TOPICS)]} {number}"


def part(name, *arguments):
    return get_template_attribute("inbox.html", name)(*arguments)


app.jinja_env.globals.update(FOLDERS=FOLDERS, SENDERS=SENDERS, messages_in=messages_in, subject=subject)


@app.get("/inbox")
def folder():
    name = request.args.get("folder", FOLDERS[0])
    return part("listing", name) if "HX-Request" in request.headers else render_template("inbox.html", folder=name)


@app.get("/inbox/<int:number>")
def read(number):
    return part("message", number)


@app.post("/inbox/<int:number>/star")
def star(number):
    return part("row", number, True)


@app.post("/inbox/<int:number>/replies")
def reply(number):
    return part("reply", request.form["text"])


@app.delete("/inbox/<int:number>")
def archive(number):
    return part("archived", number)
