from tests.annotator.django_admin import make_app, manage_a_user
from wci_sim import Session


def test_a_user_is_added_corrected_found_and_deleted_in_the_stock_admin():
    with Session(make_app(), annotate=True) as session:
        manage_a_user(session)
