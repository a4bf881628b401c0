"""Svelte, with each job's progress in an event stream."""

from products import parcels
from products.product import Product, has_text

product = Product(
    "gradio",
    pypi="gradio==6.31.0",
    prepare="export GRADIO_ANALYTICS_ENABLED=False HF_HUB_OFFLINE=1 GRADIO_TEMP_DIR=$PWD/uploads",
    serve="env GRADIO_SERVER_NAME=127.0.0.1 GRADIO_SERVER_PORT=$PORT python app.py",
    first_view=("/", "Book parcel"),
    tasks=[*parcels.TASKS],
)


@product.task(has_text("route.txt", "Route of 6 stops"))
def follow_a_job_of_six_seconds_and_accept_its_result(user):
    user.open("/")
    user.click("Route")
    user.click("Plan route")
    user.see("Planning stop")
    user.see("Route of 6 stops")
    user.click("Accept route")
