"""The tasks that the apps written for Streamlit and for Gradio have in common."""

from products.product import has_text


def book_a_parcel(user):
    user.open("/")
    user.fill("Recipient", "Ada")
    user.fill("Weight", "4")
    user.click("*Town*")
    user.click("Oslo")
    user.act("check", "Fragile")
    user.click("Book parcel")
    user.see("Booked")


def upload_a_file_in_another_tab(user):
    user.open("/")
    user.click("Manifest")
    user.click("*pload*")
    user.act("upload", "*pload*", {"name": "manifest.csv", "content": "Oslo,90"})


TASKS = [
    (book_a_parcel, has_text("booking.txt", "Ada, 4 kg, Oslo, fragile: True")),
    (upload_a_file_in_another_tab, has_text("manifest.csv", "Oslo,90")),
]
