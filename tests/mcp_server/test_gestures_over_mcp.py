import re

from tests.mcp_server.clients import in_process

PAGE = """<p draggable=true>Card</p><div ondragover="return false" ondrop="save.click()">Export</div>
<a id=save hidden href="data:text/csv,card" download=cards.csv></a>"""


def test_a_model_drags_by_handles_and_is_told_of_the_download():
    with in_process({"/": PAGE}, annotate=True, scripts=True) as model:
        model.call("open_page", url="/")
        card, zone = re.findall(r"(@\d+) (?:drag|takes drops)", model.text("distil"))
        result = model.json("act", nodeId=card, action="drag", value=zone)
    assert result["downloads"] == [{"name": "cards.csv", "type": "text/csv", "size": 4}]
