"""React, with everything sent over a WebSocket."""

from products.product import Product, has_text

product = Product(
    "streamlit",
    pypi="streamlit==1.67.0",
    serve="""streamlit run app.py --server.address 127.0.0.1 --server.port $PORT --server.headless true \
        --server.fileWatcherType none --browser.gatherUsageStats false""",
    first_view=("/", "Book parcel"),
)


@product.task(has_text("booking.txt", "Ada, 4 kg, Oslo, fragile: True"))
def book_a_parcel(user):
    user.open("/")
    user.fill("Recipient", "Ada")
    user.fill("Weight", "4")
    user.click("*Town*")
    user.click("Oslo")
    user.act("check", "Fragile")
    user.click("Book parcel")
    user.see("Booked")


@product.task(has_text("manifest.csv", "Oslo,90"))
def upload_a_file_in_another_tab(user):
    user.open("/")
    user.click("Manifest")
    user.click("*pload*")
    user.act("upload", "*pload*", {"name": "manifest.csv", "content": "Oslo,90"})


@product.task(has_text("question.txt", "Where is my lamp?"))
def send_a_chat_message(user):
    user.open("/")
    user.fill("Ask the depot", "Where is my lamp?")
    user.act("press", "Ask the depot", "Enter")
    user.see("\nWhere is my lamp")
