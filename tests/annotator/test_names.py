import pytest

from wci_sim import parse_html
from wci_sim.annotator import annotate

# The name that Chromium's accessibility tree gives #t.
NAMES = {
    '<button id=t aria-labelledby="a b" aria-label=no>no</button><i id=b>two</i><i id=a>one</i>': "one two",
    '<button id=t aria-labelledby="gone" aria-label=Own>no</button>': "Own",
    '<button id=t aria-labelledby="t f" aria-label=Delete>x</button><a id=f>notes.txt</a>': "Delete notes.txt",
    '<button id=t aria-labelledby="t f">Delete</button><a id=f>notes.txt</a>': "Delete notes.txt",
    "<input id=t aria-labelledby=a><p id=a hidden>Hidden <b hidden>too</b><style>p{}</style></p>": "Hidden too",
    "<input id=t aria-labelledby=a><p id=a>Shown <b hidden>not</b></p>": "Shown",
    "<input id=t aria-labelledby=a><p id=a aria-labelledby=b>First</p><p id=b>Second</p>": "First",
    '<button id=t aria-label="  ">Text</button>': "Text",
    "<label for=t>One</label><label>Two <input id=t></label><label for=t>Three</label>": "One Two Three",
    "<label for=other>No <input id=t title=Tip></label>": "Tip",
    "<label>Two <input> <input id=t placeholder=Second></label>": "Second",
    "<label for=t aria-label=Said>Seen</label><input id=t>": "Said",
    "<label for=t>Label</label><button id=t>Text</button>": "Label",
    "<input id=t title=Tip placeholder=Hint>": "Tip",
    "<textarea id=t placeholder=Hint>text</textarea>": "Hint",
    "<label>Size <select id=t><option>S</select></label>": "Size",
    "<input id=t type=submit>": "Submit",
    "<input id=t type=reset>": "Reset",
    "<input id=t type=button value=Go title=Tip>": "Go",
    "<input id=t type=image alt=Find value=no>": "Find",
    "<input id=t type=image>": "Submit",
    "<input id=t type=image title=Tip>": "Tip",
    "<a id=t href=/><img alt=Logo>Home</a>": "Logo Home",
    "<a id=t href=/><img title=Logo></a>": "Logo",
    '<a id=t href=/ title=Tip><img alt="" title=no></a>': "Tip",
    "<a id=t href=/><img alt=no role=presentation>Home</a>": "Home",
    "<button id=t><svg><title>Close</title><desc>no</desc></svg></button>": "Close",
    "<button id=t><svg aria-label=Close></svg></button>": "Close",
    "<button id=t><svg><text>Drawn</text></svg></button>": "Drawn",
    "<button id=t><svg><desc>no</desc><metadata>no</metadata><style>a{}</style></svg>Go</button>": "no Go",
    "<button id=t><i aria-hidden=true>x</i>Close<script>no</script></button>": "Close",
    "<button id=t><abbr title=no>OK</abbr></button>": "OK",
    "<button id=t>A<span aria-label=B>no</span>C</button>": "A B C",
    '<a id=t href=/>a<span style="visibility:hidden">no<b style="visibility:visible">b</b></span></a>': "a",
    "<a id=t href=/><q>Hi</q> there</a>": "“Hi” there",
    "<a id=t href=/>a<wbr>b <ruby>漢<rt>kan</rt></ruby></a>": "a b 漢",
    "<a id=t href=/><span aria-labelledby=a>no</span></a><p id=a>Yes</p>": "Yes",
    "<a id=t href=/>Card<ul><li>one<li>two</ul><table><tr><td>x<td>y</table></a>": "Card one two x y",
    "<div id=t role=button>Go <b>on</b></div>": "Go on",
    "<div id=t role=checkbox>Agree</div>": "Agree",
    "<div id=t role=textbox title=Tip>typed</div>": "Tip",
    "<div id=t role=combobox title=Tip>typed</div>": "Tip",
    "<details><summary id=t>More <b>info</b></summary>no</details>": "More info",
    "<h2 id=t>Title<a href=#t title=Permalink>¶</a></h2>": "Title¶",
    "<button id=t>Load <progress value=3 max=10></progress></button>": "Load 3",
    "<label for=t>Vol <span role=slider aria-valuenow=3 aria-valuetext=low></span></label><input id=t>": "Vol low",
    "<button id=t><span role=img aria-label=Star>*</span></button>": "Star",
    "<a id=t href=/><noscript>no</noscript>Go<template>no</template></a>": "Go",
}


def inference_for(markup):
    return next(each for each in annotate(parse_html(f"<!doctype html>{markup}")) if each.element.id == "t")


@pytest.mark.parametrize(("markup", "name"), NAMES.items())
def test_the_description_is_the_name_that_chromium_gives(markup, name):
    assert inference_for(markup).desc == name


def test_a_label_takes_in_the_values_of_other_fields_but_never_a_password():
    fields = "<input value=5> <select><option>ms<option selected>s</select> <input type=password value=hunter2>"
    assert inference_for(f"<label><input id=t type=checkbox> Wait {fields}</label>").desc == "Wait 5 s"


def test_only_the_first_element_with_an_id_has_its_labels():
    found = annotate(parse_html("<label for=t>Name</label><input id=t><input id=t placeholder=Other>"))
    assert [each.desc for each in found] == ["Name", "Other"]


@pytest.mark.parametrize(
    ("markup", "desc", "source", "confidence"),
    [
        ("<label>Town <input id=t></label>", "Town", "label", 1.0),
        ("<input id=t placeholder=Town>", "Town", "placeholder", 0.9),
        ("<b>Town:</b> <input id=t>", "Town:", "nearby text", 0.6),
        ("Before <input id=t type=checkbox> Remember me", "Remember me", "nearby text", 0.6),
        ("<button id=t><i title=Close></i></button>", "Close", "content", 0.6),
        ("<a id=t href=/><article>Story</article></a>", "Story", "content", 0.6),
        ("<input id=t name=billing_postCode>", "billing post code", "name", 0.3),
    ],
)
def test_a_weaker_source_of_a_name_means_less_confidence(markup, desc, source, confidence):
    inference = inference_for(markup)
    assert (inference.desc, inference.evidence[1], inference.confidence) == (desc, f"name from {source}", confidence)


def test_a_name_is_cut_however_long_or_deep_its_content():
    assert inference_for(f"<button id=t>{'word ' * 50_000}</button>").desc == "word " * 23 + "word…"
    assert inference_for(f"<button id=t>Go{'<span>' * 2000}</button>").desc == "Go"
