"""A dashboard: React with MUI and Plotly."""

from products.product import Product, has_row

product = Product(
    "optuna",
    pypi="optuna-dashboard==0.21.0 optuna==5.1.0",
    prepare="python studies.py",
    serve="optuna-dashboard sqlite:///studies.db --host 127.0.0.1 --port $PORT",
    first_view=("/dashboard", "parabola"),
)


@product.task(has_row("studies.db", "SELECT 1 FROM study_directions WHERE direction = 'MAXIMIZE'"))
def create_a_study_that_maximizes(user):
    user.open("/dashboard")
    user.click("Create")
    user.fill("Study name*", "throughput")
    user.click("Minimize")
    user.click("Maximize")
    user.click("Create", after="Cancel")


@product.task(has_row("studies.db", "SELECT 1 WHERE 'abandoned' NOT IN (SELECT study_name FROM studies)"))
def find_and_delete_a_study(user):
    user.open("/dashboard")
    user.fill("Search study", "aband")
    user.see(r"\A(?!.*parabola).*abandoned")
    user.click("delete study")
    user.click("Yes")


@product.task(has_row("studies.db", "SELECT 1 FROM study_system_attributes WHERE value_json LIKE '%Widen x%'"))
def read_a_study_and_leave_a_note(user):
    user.open("/dashboard")
    user.click("1. parabola")
    user.see("Best Trial")
    user.click("Note")
    user.click("*", after="# Note")
    user.fill("## What is this*", "Widen x")
    user.click("Save")
