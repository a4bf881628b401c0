"""Ranges, the selection, and commands in rich text. Typing is compared with Chromium in tests/recorded."""

import pytest

from wci_sim import parse_html
from wci_sim.dom.ranges import split_text
from wci_sim.errors import DomError
from wci_sim.forks import forked


def selected(markup):
    """An editor in which [ and ] mark the selection."""
    document = parse_html(f"<div contenteditable>{markup}</div>")
    host, whole, ends = document.query_selector("div"), document.create_range(), []
    whole.select_node_contents(host)
    for mark in "[]":
        node = next(node for node, text in whole.texts() if mark in text)
        ends += node, node.data.index(mark)
        node.replace_data(ends[-1], 1, "")
    document.get_selection().set_base_and_extent(*ends)
    return document, host


def test_a_range_takes_the_parts_of_the_elements_that_it_cuts():
    document, host = selected("<p>o[ne <b>two</b></p><hr><p><i>th]ree</i></p>")
    part = document.get_selection().get_range_at(0)
    assert (part.to_string(), part.common_ancestor_container, document.focused_element) == ("ne twoth", host, host)
    holder = document.create_element("div")
    holder.append(part.clone_contents(), "|", part.extract_contents())
    assert holder.inner_html == "|".join(["<p>ne <b>two</b></p><hr><p><i>th</i></p>"] * 2)
    assert (host.inner_html, part.collapsed, part.start) == ("<p>o</p><p><i>ree</i></p>", True, (host, 1))


def test_a_range_follows_changes_and_forks():
    document, host = selected("<b>ab[cd]ef</b>")
    twin = forked(document)
    part, text = document.get_selection().get_range_at(0), host.first_child.first_child
    text.replace_data(0, 1, "123")
    rest = split_text(text, 5)
    assert (part.start, part.end, part.to_string()) == ((text, 4), (rest, 1), "cd")
    host.prepend("x")
    host.last_child.remove()
    assert part.start == part.end == (host, 1)
    twin.query_selector("b").first_child.replace_data(0, 0, "12")
    assert (twin.get_selection().to_string(), twin.get_selection().anchor_offset) == ("cd", 4)


def test_a_range_refuses_what_is_not_there():
    document, host = selected("a[b<b>c]</b>")
    part = document.get_selection().get_range_at(0)
    with pytest.raises(DomError, match="no offset 3"):
        part.set_start(host, 3)
    with pytest.raises(DomError, match="only a part"):
        part.surround_contents(document.create_element("u"))


@pytest.mark.parametrize(
    ("before", "commands", "after"),
    [
        ("a[b]c", "bold", "a<b>b</b>c"),
        ("<strong>a[b]c</strong>", "bold", "<strong>a</strong>b<strong>c</strong>"),
        ("a[]", "italic insertText=b insertText=c", "a<i>bc</i>"),
        ("<b>a[]</b>", "bold insertText=b", "<b>a</b>b"),
        ("[<b>a</b><u>b</u>]", "removeFormat", "ab"),
        ("[a]", "createLink=/x", '<a href="/x">a</a>'),
        ('<a href="/x">[a]</a>', "unlink", "a"),
        ("<p>a[]</p>", "formatBlock=<h2>", "<h2>a</h2>"),
        ("<h2>a[]</h2>", "defaultParagraphSeparator=p insertParagraph insertText=b", "<h2>a</h2><p>b</p>"),
        ("<p>[a</p><p>b]</p>", "insertOrderedList", "<ol><li>a</li><li>b</li></ol>"),
        ("<ul><li>a[]</li></ul>", "insertParagraph insertParagraph", "<ul><li>a</li></ul><div><br></div>"),
        ("<ul><li>a</li><li>b[]</li></ul>", "insertUnorderedList", "<ul><li>a</li></ul><div>b</div>"),
        ("<p>a</p><p>[]b</p>", "delete", "<p>ab</p>"),
        ("a[]<img>b", "forwardDelete", "ab"),
        ("a[b]c", "insertHTML=<u>x</u>", "a<u>x</u>c"),
        ("a[]", "insertLineBreak", "a<br><br>"),
        ("<p>a[]</p>", "selectAll insertText=x\ny", "<p>x</p><p>y</p>"),
    ],
)
def test_commands(before, commands, after):
    document, host = selected(before)
    heard = []
    for type in ("beforeinput", "input"):
        host.add_event_listener(type, lambda event: heard.append(event.type))
    for command in commands.split(" "):
        name, _, value = command.partition("=")
        assert document.exec_command(name, False, value)
    assert (host.inner_html, set(heard)) == (after, {"input"})


def test_a_command_that_cannot_be_done_says_so():
    document, _ = selected("[a]")
    assert not document.exec_command("justifyCenter")
    document.get_selection().remove_all_ranges()
    assert not document.exec_command("bold")
