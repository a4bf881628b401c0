"""React, with everything sent over a WebSocket."""

from products import parcels
from products.product import Product, has_text

product = Product(
    "streamlit",
    pypi="streamlit==1.67.0",
    serve="""streamlit run app.py --server.address 127.0.0.1 --server.port $PORT --server.headless true \
        --server.fileWatcherType none --browser.gatherUsageStats false""",
    first_view=("/", "Book parcel"),
    tasks=[*parcels.TASKS],
)


@product.task(has_text("question.txt", "Where is my lamp?"))
def send_a_chat_message(user):
    user.open("/")
    user.fill("Ask the depot", "Where is my lamp?")
    user.act("press", "Ask the depot", "Enter")
    user.see("\nWhere is my lamp")
