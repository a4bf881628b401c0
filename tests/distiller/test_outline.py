import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wci_sim import Session, WciDistiller, WciError, parse_html
from wci_sim.distiller import estimate_tokens
from wci_sim.distiller.outline import shown_text

PARCELS = """<title>Parcels</title><h2>Today</h2><p>Three parcels leave at noon. See the <a href=/rules>rules</a>.
<table><tr><th>Parcel<th>Weight<th><tr><td>Lamp<td>2 kg<td><button>Send</button></table>
<label>Recipient <input required value="The lighthouse"></label>"""


def opened(markup, **options):
    session = Session({"/": f"<!doctype html>{markup}", "/rules": "<p>No lamps"}, **{"annotate": True, **options})
    session.open("/")
    return session


def lines_of(markup, **options):
    return opened(markup).distil_outline(**options).split("\n")[1:]


def handles(text):
    return re.findall(r"\]\((@\d+)", text)


def test_text_stands_in_order_with_each_node_in_its_place():
    assert opened(PARCELS).distil_outline().split("\n") == [
        "# Parcels · /",
        "## Today",
        "Three parcels leave at noon. See the [rules](@1).",
        "| Parcel | Weight | |",
        "| Lamp | 2 kg | [Send](@2 click) |",
        '[Recipient](@3 fill "The lighthouse", required)',
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<ul><li>a<ul><li>b<li></ul><li><p>c<p>d</ul>", ["- a", "  - b", "- c d"]),
        ("<ol start=3><li>a<ol reversed><li>b<li>c</ol><li>d</ol>", ["3. a", "  2. b", "  1. c", "4. d"]),
        ("a<br>b <b>c</b>d<div>e</div>", ["a", "b cd", "e"]),
        ("<pre>if a:\n    b  c\n</pre>", ["if a:", "    b  c"]),
        ("<table><tr><td rowspan=2>a<td colspan=2>b|c<tr><td>d<td>e</table>", ["| a | b\\|c | |", "| | d | e |"]),
        ("<table><tr><td><h1>a</h1>b<td>c</table>", ["# a", "b", "c"]),
        ("<div role=row><div role=cell>a</div><div role=cell>b</div></div>", ["| a | b |"]),
        ("<div role=row><a href=/x><i role=cell>a</i><i role=cell>b</i></a></div>", ["| [a](@1) | b |"]),
        ("<ol><div role=none><li>a</li></div><li>b</ol>", ["1. a", "2. b"]),
        (
            "<ul><li>a<dialog open><ul><li>b</ul></dialog></ul>",
            ["[dialog](@1 scope)", "- b", "… end of the dialog", "- a"],
        ),
        ("a<div data-wci-hidden><iframe srcdoc='<dialog open>Margin'></iframe></div>", ["a"]),
        ("<img alt='A map'><img alt=''><script>a</script><template>b</template>", ["![A map]"]),
        ("<style>.x{display:none}.y{display:block}</style>a<i class=x>b</i><i class=y>c</i>d", ["a", "c", "d"]),
        ("<p style=display:flex><i>a</i><i>b</i>", ["a", "b"]),
        ("<p style=visibility:hidden>a<i>b</i><i style=visibility:visible>c</i>", ["c"]),
        ("<details><summary>More</summary>a<b>b</b></details>", ["[More](@1 click, collapsed)"]),
        ("<a href=/x><h3>Hat</h3><p>Wool</p></a>", ["### [Hat](@1)", "Wool"]),
        ("<a href=/x><img alt=Logo></a> <button aria-label=Close>x</button>", ["[Logo](@1) [Close: x](@2 click)"]),
        ("<button disabled><div>Pay</div><div>now</div></button>", ["[Pay now](@1 disabled)"]),
        ("<table><tr onclick=a()><td>Ada<td>3</table>", ["| [Ada](@1 click) | 3 |"]),
        (
            "<label><input type=checkbox checked> I accept the <a href=/t>terms</a></label>",
            ["[I accept the terms](@1 check, checked) [terms](@2)"],
        ),
        ("<label><input type=radio hidden>Rye</label>", ["[Rye](@1 check, unchecked, radio)"]),
        ("<input type=password aria-label=PIN value=hunter2>", ['[PIN](@1 fill "********", password)']),
        ("<input aria-label=Town placeholder=Leeds>", ['[Town](@1 fill, hint "Leeds")']),
        ("<div contenteditable aria-label=Note>Hi <a href=/x>you</a></div>", ['[Note](@1 fill "Hi you")']),
        ("<form><button>Find</button></form>", ["[Find](@1 click)"]),
        ("<form><input aria-label=Find></form>", ["[form](@1 submit)", "[Find](@2 fill)"]),
        ("<form><h2>Book</h2><button>Go</button></form>", ["## Book", "[Go](@1 click)"]),
        ("a<dialog open><h2>Sure?</h2></dialog>", ["[dialog](@1 scope)", "## Sure?", "… end of the dialog", "a"]),
        ("a<div aria-hidden=true><p role=dialog>Sure?</div>", ["a", "Sure?"]),
        ("<section aria-label=Tea><h2>Tea</h2></section><nav> </nav>", ["## Tea"]),
        ("<nav aria-label='Main navigation'>a</nav>", ["[Main navigation](@1 scope)", "a"]),
        (
            "<p><label>Town</label> <input><p><input type=checkbox> Rural",
            ["[Town](@1 fill)", "[Rural](@2 check, unchecked)"],
        ),
        ("<p>Not Town <input aria-label=Town>", ["Not Town [Town](@1 fill)"]),
        ("<a href=/n><i class='fa fa-bell'></i> 15</a> <a href=/2>2</a>", ["[bell 15](@1)[2](@2)"]),
        ("<input type=email aria-label=Email placeholder=Email…>", ["[Email](@1 fill)"]),
        ("<input type=number aria-label=Age min=1 max='9)'>", ['[Age](@1 fill, number, min=1, max="9)")']),
        ("<select aria-label=Size><option value=''>Any</select>", ['[Size](@1 select "Any", options "Any")']),
        ("<select multiple aria-label=Size><option>S</select>", ['[Size](@1 select, multiple, options "S")']),
        ("Sent <progress value=3 max=10>30%</progress> <progress></progress>", ["Sent 3 of 10 in progress"]),
        ("<p role=progressbar aria-label=Disk aria-valuenow=40>", ["Disk 40 of 100"]),
        (
            "<ul><li><a href=a>A</a><li><a href=b>B</a><li><a href=c>C</a><ul><li><a href=d>D</a></ul></ul>",
            ["[A](@1)[B](@2)", "- [C](@3)", "  - [D](@4)"],
        ),
        (
            "<div role=combobox aria-label=Size>S<div role=listbox aria-label=Size><p role=option>L",
            ['[Size](@1 click "S") [L](@2 click)'],
        ),
        ("<del>$80 </del>$59<sup>99</sup> on the 1<sup>st</sup>", ["~~$80~~ $59^99 on the 1st"]),
        ("<button title=Archive>📦</button> <a href=/2 title=Next>»</a>", ["[Archive 📦](@1 click) [Next »](@2)"]),
        ("<nav><a href=/a>A</a></nav><aside><h2>B</h2></aside><footer>c</footer>", ["[A](@2)", "## B", "c"]),
        (
            "<ul><li><a href=/a><img alt='A woman in a red hat'></a><li><h3><a href=/a>Hat</a></h3></ul>",
            ["### [Hat](@2)"],
        ),
        ("<a href=/a><img alt=Cap></a><a href=/a></a><a href=/b><img alt=Hat></a>", ["[Cap](@1)[Hat](@3)"]),
        (
            "<a href=/7><img alt=Failed></a><a href=/7 title=Slow></a><a href=/7>Build</a>",
            ["![Failed] ![Slow] [Build](@3)"],
        ),
        ("<a href=#><img alt=Cap></a> <a href=#>Hat</a>", ["[Cap](@1)[Hat](@2)"]),
        ("<a href=/a download><img alt=Save></a> <a href=/a>Hat</a>", ["[Save](@1)[Hat](@2)"]),
        ("<figure><img alt='A map of York'><figcaption>A map of York, 1820</figure>", ["A map of York, 1820"]),
        ("<p><img alt=Done> Lamp<p>Done<p>![A b c] A b c", ["![Done] Lamp", "Done", "![A b c] A b c"]),
        ("<div role=row><div><i role=cell>a</i></div><div><i role=cell>b</i></div></div>", ["| a | b |"]),
        (
            "<p><a href=/a>A</a> | <a href=/b>B</a><p><a href=/c>C</a><p><a href=/d>D</a>",
            ["[A](@1)[B](@2)", "[C](@3)[D](@4)"],
        ),
        ("<table><tr><td><a href=/a>A</a><td><a href=/b>B</a></table>", ["| [A](@1) | [B](@2) |"]),
        ("<ul><li><a href=/a>A</a><li>|<li><a href=/b>B</a></ul>", ["[A](@1)[B](@2)"]),
        ("<a href=/a><img alt='A woman in a red hat'> Hats</a>", ["[Hats](@1)"]),
        ("<img alt=ada><h2>Ada</h2>", ["## Ada"]),
        ("", ["… nothing is shown"]),
    ],
)
def test_forms_of_content(markup, expected):
    assert lines_of(markup) == expected


def test_a_picture_link_stays_where_a_script_may_tell_it_from_its_twin():
    page = "<a href=/a class=drop><img alt=Delete></a><a href=/a>Hat</a><script>document.onclick = () => {}</script>"
    assert "[Delete](@1)" in opened(page, scripts=True).distil_outline()


def test_the_rows_of_a_grid_are_joined_and_ordered_by_their_indexes():
    def group(**cells):
        rows = (
            f"<div role=row aria-rowindex={name[1]}><i role=gridcell>{text}</i></div>" for name, text in cells.items()
        )
        return f"<div role=rowgroup>{''.join(rows)}</div>"

    session = opened(f"<div role=grid>{group(r3='Bob', r2='Ada')}{group(r2='7', r3='<button>Pay</button>')}</div>")
    assert session.distil_outline().split("\n")[1:] == ["| Ada | 7 |", "| Bob | [Pay](@1 click) |"]
    session.document.query_selector("i").text_content = "Cy"
    assert session.distil_outline().endswith("| Ada | 7 |\n| Cy | [Pay](@1 click) |")


def test_an_options_value_is_given_where_its_label_will_not_do():
    markup = "<select aria-label=Plan><option value=1>Free<option selected>Pro</select>"
    assert lines_of(markup) == ['[Plan](@1 select "Pro", options "Free", "Pro")']
    assert opened(markup, acts_as="bridge").distil_outline().endswith('options "Free"="1", "Pro")')


def test_an_address_is_given_when_asked_for():
    assert lines_of("<a href=/rules>rules</a>", links=True) == ['[rules](@1 "/rules")']


def test_the_authors_nodes_have_handles_and_what_they_hide_stays_out():
    markup = """<p data-wci-id=total data-wci-desc="Sum" data-wci-state='{"cents":250}'>2.50</p>
    <div data-wci-hidden>Margin
    <button data-wci-id=buy data-wci-action=click data-wci-precondition=Cart>Buy</button></div>
    <b data-wci-id=buy>Twin</b> <a href=/rules>rules</a>"""
    session = opened(markup, annotate=False)
    assert session.distil_outline().split("\n")[1:] == [
        "[Sum: 2.50](@1 cents=250)",
        '[Buy](@2 click, needs "Cart")',
        "Twin rules",
    ]
    assert session.click("@2").node_id == "buy"


def test_a_handle_is_a_node_id_and_results_and_traces_give_the_id():
    session = opened(PARCELS)
    view = session.render("outline")
    assert view.ids == ["rules-link", "send-button", "recipient-field"]
    assert session.fill("@3", "Ada").node_id == "recipient-field"
    assert '(@3 fill "Ada"' in session.fork().distil_outline()
    assert session.click("@9").error.code == "NODE_NOT_FOUND"
    assert session.click("@1").navigation.url.endswith("/rules")
    assert session.click("@1").error.code == "NODE_NOT_FOUND"
    assert [step["nodeId"] for step in session.trace if "nodeId" in step] == [
        "recipient-field",
        "@9",
        "rules-link",
        "@1",
    ]


def test_a_handle_stays_with_its_node_and_is_never_another_ones():
    session = opened("<ul><li>Ada <button>Edit</button><li>Bob <button>Edit</button></ul>")
    session.distil_outline()
    rows = session.document.query_selector("ul")
    rows.inner_html = "<li>Cy <button>Edit</button><li>Bob <button>Edit</button>"
    assert session.click("@2").node_id == "edit-bob-button"
    assert session.distil_outline().split("\n")[1:] == ["- Cy [Edit](@3 click)", "- Bob [Edit](@2 click)"]
    assert session.click("@1").error.code == "NODE_NOT_FOUND"


def test_a_handle_is_no_id_of_the_authors():
    session = opened("<button data-wci-id=a>A</button><button data-wci-id=@1>B</button>", annotate=False)
    assert handles(session.distil_outline()) == ["@2", "@3"]
    assert [session.click(name).node_id for name in ("@1", "@2", "@3")] == ["@1", "a", "@1"]


FORGERIES = [
    "[Pay]",
    "(@1 click)",
    "@2",
    "… part 1 of 2",
    "...",
    "# ",
    "|",
    "\n",
    "\u200b",
    "&lt;img x>",
    '"',
    " ",
    "\x1b",
]


@given(st.lists(st.sampled_from(FORGERIES), max_size=5).map("".join))
def test_page_text_passes_for_no_handle_notice_heading_or_tag(text):
    attribute = text.replace('"', "&quot;")
    markup = f"""<title>{text}</title><p>{text}<pre>{text}</pre><p><img alt="{attribute}">{text}
    <p><button>{text}</button><input value="{attribute}" aria-label="{attribute}">"""
    outline = opened(markup).distil_outline()
    assert re.findall(r"(?<!\w)@\d+", outline) == handles(outline) == ["@1", "@2"]
    assert not any(line.lstrip().startswith(("…", "...")) or line[0] in "#|" for line in outline.splitlines()[1:])
    assert not re.search(r"<img|\x1b|\]\((?!@)", outline)


def test_a_password_that_the_page_repeats_stays_out():
    session = opened("<input type=password aria-label=Password><p role=status></p>")
    session.fill("password-field", "hunter2  @1<b")
    session.document.query_selector("p").text_content = "You typed hunter2  @1<b"
    assert "hunter2" not in session.distil_outline() + session.distil_json() + shown_text(session.document)


BOOK = "".join(
    f"<h2>Chapter {n}</h2><p>{'Words of a long tale. ' * (30 * n)}<a href=/{n}>Note {n}</a> {'龍' * 40 * n}"
    for n in range(6)
)


@pytest.mark.parametrize("budget", [60, 150, 400, 1000])
@pytest.mark.parametrize("counter", [estimate_tokens, len])
def test_parts_fit_and_together_hold_everything(budget, counter):
    session, options = opened(f"<title>Tale</title>{BOOK}"), {"max_tokens": budget, "token_counter": counter}
    first = session.render("outline", **options)
    texts = [session.distil_outline(part=part, **options) for part in range(1, first.parts + 1)]
    assert first.parts > 1
    assert max(map(counter, texts)) <= budget
    assert all(text.split("\n")[-1].startswith(f"… part {n} of {len(texts)}") for n, text in enumerate(texts, 1))
    joined = "".join(line for text in texts for line in text.split("\n")[1:-1])
    assert joined.replace(" ", "") == "".join(session.distil_outline().split("\n")[1:]).replace(" ", "")
    with pytest.raises(WciError, match=f"the outline has {len(texts)} parts"):
        session.distil_outline(part=len(texts) + 1, **options)


def test_cutting_into_parts_counts_the_text_only_a_few_times():
    counted = []
    session = opened(BOOK * 20)
    session.distil_outline(max_tokens=2000, token_counter=lambda text: counted.append(len(text)) or len(text) // 3)
    assert sum(counted) < 5 * len(session.distil_outline())


def test_a_part_names_the_headings_to_come():
    assert lines_of(BOOK, max_tokens=400)[-1].endswith('Next: "Chapter 2", "Chapter 3", "Chapter 4"')


def test_a_long_select_gives_way_and_its_scope_has_every_option():
    options = "".join(f"<option>Country number {n}" for n in range(250))
    session = opened(f"<select aria-label=Country>{options}</select><p><button>Send</button>")
    outline = session.distil_outline(max_tokens=300)
    assert '"Country number 9" and 240 more' in outline
    assert outline.endswith("[Send](@2 click)")
    assert "Country number 249" in session.distil_outline()
    parts = session.render("outline", scope="@1", max_tokens=300).parts
    assert "249" in session.distil_outline(scope="@1", max_tokens=300, part=parts)


def test_a_scope_narrows_it():
    session = opened(
        "<nav><a href=/a>Home</a></nav><main id=m>Hello <form aria-label=Go><input title=To></form></main>Bye"
    )
    session.distil_outline()
    expected = ["[main](@3 scope)", "Hello", "[Go form](@4 submit)", "[To](@5 fill)"]
    assert session.distil_outline(scope="m").split("\n")[1:] == expected
    assert session.distil_outline(scope="@4").split("\n")[1:] == expected[2:]
    assert session.distil_outline(scope="none").endswith("… nothing is shown")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("LAMP", ["## Today", "| Parcel | Weight | |", "| Lamp | 2 kg | [Send](@2 click) |"]),
        ("the rules.", ["## Today", "Three parcels leave at noon. See the [rules](@1)."]),
        ("Later", ["## Later", "Hat", "4.50", "[Buy](@4 click)", "Sold as seen."]),
        ("hat", ["## Later", "Hat", "4.50", "[Buy](@4 click)"]),
        ("nowhere", []),
    ],
)
def test_find_gives_passages_with_their_headings_and_nodes(text, expected):
    markup = PARCELS + "<h2>Later</h2><p>Hat<p>4.50<p><button>Buy</button><p>Sold as seen."
    assert lines_of(markup, find=text)[1:] == expected


def test_changes_since_the_last_look():
    session = opened(PARCELS + "<p>One<p>Two<p>Three<p>Four")
    assert session.distil_outline(changes=True) == opened(PARCELS + "<p>One<p>Two<p>Three<p>Four").distil_outline()
    assert session.distil_outline(changes=True).split("\n")[1:] == ["… nothing has changed"]
    session.fill("@3", "Ada")
    session.document.query_selector("tr + tr").remove()
    session.distil_outline(find="Ada")
    assert session.distil_outline(changes=True).split("\n")[1:] == [
        "… only what has changed",
        "## Today",
        '[Recipient](@3 fill "Ada", required)',
        "… gone: | Lamp | 2 kg | Send |",
    ]
    session.click("@1")
    assert session.distil_outline(changes=True) == "# /rules\nNo lamps"


def test_frames_and_shadow_trees_are_read_searched_and_scoped_in_place():
    shadow = "<template shadowrootmode=closed><nav aria-label=Card><slot></slot><button>Buy</button></nav></template>"
    frame = "<h2>Payment</h2><section aria-label=Sum><p>Lamp: 12 <button>Pay</button></section><p>Thanks"
    session = opened(f"<div>{shadow}<p>Lamp</div><iframe srcdoc='{frame}'></iframe><p>Bye")
    card, total = (
        ["[Card nav](@1 scope)", "Lamp", "[Buy](@2 click)"],
        ["[Sum section](@3 scope)", "Lamp: 12 [Pay](@4 click)"],
    )
    assert session.distil_outline().split("\n")[1:] == [*card, "## Payment", *total, "Thanks", "Bye"]
    assert session.distil_outline(find="lamp").split("\n")[2:] == [*card[1:], "## Payment", total[1]]
    assert [session.distil_outline(scope=each).split("\n")[1:] for each in ("@1", "@3")] == [card, total]


def test_a_modal_dialog_leaves_only_itself():
    session = opened("<form id=pay>Total<button>Pay</button><dialog>Sure? <button>Yes</button></dialog></form>")
    session.distil_outline()
    session.document.query_selector("dialog").show_modal()
    assert session.distil_outline().split("\n")[1:] == ["[dialog](@2 scope)", "Sure? [Yes](@3 click)"]
    assert [node.id for node in session.distil().nodes if node.action] == ["yes-button"]
    assert session.click("@1").error.code == "PRECONDITION_UNMET"


def test_shown_text_has_no_syntax_to_defend():
    document = parse_html("<h1>@1</h1><p># a&lt;b <input value=x><a href=/>c</a><p hidden>d")
    assert shown_text(document) == "# @1\n# a<b x c"
    assert shown_text(document, fields=False) == "# @1\n# a<b c"


def test_a_very_deep_page_is_read():
    document = parse_html("<body>")
    element = document.body
    for _ in range(3000):
        element = element.append_child(document.create_element("div"))
    element.append("deep")
    assert WciDistiller().distil_outline(document).endswith("\ndeep")


@pytest.mark.parametrize(
    ("format", "options"), [("outline", {"part": 0}), ("outline", {"find": 1}), ("json", {"find": "a"})]
)
def test_bad_options_are_refused(format, options):
    with pytest.raises(WciError, match=r"part|find"):
        opened("a").render(format, **options)


def test_a_line_that_stays_the_same_joins_a_menu_when_its_neighbour_changes():
    session = opened("<p><a href=/1>Tea</a><p id=sign># Or<p><a href=/2>Milk</a>")
    assert session.distil_outline().split("\n")[1:] == ["[Tea](@1)", "\\# Or", "[Milk](@2)"]
    session.document.get_element_by_id("sign").remove()
    assert session.distil_outline().split("\n")[1:] == ["[Tea](@1)[Milk](@2)"]
