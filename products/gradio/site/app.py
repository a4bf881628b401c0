import shutil
import time
from pathlib import Path

import gradio as gr


def book(recipient, weight, town, is_fragile):
    Path("booking.txt").write_text(f"{recipient}, {weight} kg, {town}, fragile: {is_fragile}")
    return "Booked"


def plan_route():
    for stop in range(6):
        yield f"Planning stop {stop}"
        time.sleep(1)
    yield "Route of 6 stops"


with gr.Blocks(title="Parcels") as app:
    with gr.Tab("Booking"):
        town = gr.Dropdown(["Bergen", "Oslo", "Tromsø"], label="Town")
        fields = [gr.Textbox(label="Recipient"), gr.Number(label="Weight"), town, gr.Checkbox(label="Fragile")]
        gr.Button("Book parcel").click(book, fields, gr.Markdown())
    with gr.Tab("Route"):
        route = gr.Textbox(label="Plan", interactive=False)
        gr.Button("Plan route").click(plan_route, None, route)
        gr.Button("Accept route").click(lambda text: Path("route.txt").write_text(text) and None, route)
    with gr.Tab("Manifest"):
        manifest = gr.File(label="Manifest file")
        manifest.upload(lambda path: shutil.copy(path, ".") and None, manifest)
app.launch()
