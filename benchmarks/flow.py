"""From login to checkout on one Flask app, beside WebTest and Chromium: python -m benchmarks.flow"""

from webtest import TestApp, Upload

from benchmarks.chromium import chromium
from benchmarks.server import serving
from benchmarks.timing import best_ms, print_table
from corpora.print_shop import PASSWORD, create_app
from wci_sim import Session

EMAIL, ARTWORK = "a@example.test", b"\x89PNG" * 256


def with_wci_sim(app):
    with Session(app, is_signed_in=bool, human_agrees=bool) as session:
        session.open("/login")
        session.fill("email", EMAIL)
        session.fill("password", PASSWORD)
        session.click("sign-in")
        session.select("item", "mug")
        session.upload("artwork", {"name": "art.png", "content": ARTWORK})
        session.click("add")
        session.click("pay")


def with_webtest(app):
    origin = {"Origin": "http://localhost"}
    form = TestApp(app, lint=False).get("/login").form
    form["email"], form["password"] = EMAIL, PASSWORD
    form = form.submit(headers=origin).follow().forms[0]
    form["item"], form["artwork"] = "mug", Upload("art.png", ARTWORK)
    form.submit(headers=origin).follow().form.submit(headers=origin).follow()


def with_chromium(page, url):
    """In a page that is already open, so that starting the browser is not counted."""
    page.context.clear_cookies()
    page.goto(f"{url}/login")
    page.fill("[data-wci-id=email]", EMAIL)
    page.fill("[data-wci-id=password]", PASSWORD)
    page.click("[data-wci-id=sign-in]")
    page.select_option("[data-wci-id=item]", "mug")
    page.set_input_files("[data-wci-id=artwork]", {"name": "art.png", "mimeType": "image/png", "buffer": ARTWORK})
    page.click("[data-wci-id=add]")
    page.click("[data-wci-id=pay]")
    page.wait_for_url("**/thanks")


def time_flow(app, run, repeats):
    app.orders.clear()
    milliseconds = best_ms(range(repeats), lambda _: run())
    if len(app.orders) < repeats or set(app.orders) != {(EMAIL, "mug of art.png (1024 bytes)")}:
        raise SystemExit("a flow did not place its orders")
    return milliseconds


def main():
    app = create_app()
    times = {
        "wci_sim": time_flow(app, lambda: with_wci_sim(app), 30),
        "WebTest": time_flow(app, lambda: with_webtest(app), 30),
    }
    with serving(app) as url, chromium() as browser:
        page = browser.new_page()
        times["Playwright with Chromium"] = time_flow(app, lambda: with_chromium(page, url), 2)
    rows = [[name, time, f"{time / times['wci_sim']:.2f}"] for name, time in times.items()]
    print_table("From login to checkout", ["", "milliseconds", "times wci_sim's"], rows)


if __name__ == "__main__":
    main()
