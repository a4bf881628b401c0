from wci_sim import Session
from wci_sim.fuzz.moves import moves_on


def presses_on(rows):
    body = "".join(f"<li><input name=q{row} aria-label=Amount> <b><button>Send</button></b>" for row in range(rows))
    with Session({"/": f"<ul>{body}</ul><button>Save all</button>"}, annotate=True) as session:
        session.open()
        presses = [each for each in moves_on(session.document).presses if each.verb == "click"]
        return [[(field.name, field.control.attr("name")) for field in each.fields] for each in presses]


def test_a_button_without_a_form_goes_with_all_of_a_few_fields():
    assert presses_on(2) == [[("q0", "q0"), ("q1", "q1")]] * 3


def test_in_a_long_list_it_goes_with_those_of_its_row():
    *rows, save_all = presses_on(20)
    assert rows == [[("q0", f"q{row}")] for row in range(20)]
    assert len(save_all) == 20
