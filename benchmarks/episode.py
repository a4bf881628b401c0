"""Pages with their scripts, beside jsdom and Chromium: python -m benchmarks.episode FOLDER

An episode is a load and then 20 actions, with a distil after each.
"""

import argparse
import shutil

from benchmarks.doms import steps_for
from benchmarks.timing import HERE, annotated_pages, best_ms, has_node_packages, print_table, run_node
from conformance.chromium import FLAGS
from wci_sim import Session, parse_html
from wci_sim.dom import charsets
from wci_sim.session.page import has_scripts

ROUNDS = 3


def play(session, path, steps):
    session.open(path)
    session.distil_json()
    for step in steps:
        if not session.dispatch(step):
            raise SystemExit(f"{step} failed on {path}, so the figures would not compare")
        session.distil_json()


def time_wci_sim(pages, steps):
    def in_a_new_session(path):
        with Session(pages, scripts=True) as session:
            play(session, path, steps[path])

    with Session(pages, scripts=True) as session:
        return {
            "wci_sim, one session": best_ms(list(pages), lambda path: play(session, path, steps[path]), ROUNDS),
            "wci_sim, a new session each": best_ms(list(pages), in_a_new_session, ROUNDS),
        }


def time_chromium(executable, pages, steps, bridge):
    from playwright.sync_api import sync_playwright

    def episode(path):
        page.goto(f"http://site.test{path}")
        page.evaluate("bridge.distil(document)")
        for step in steps[path]:
            page.evaluate("(step) => void bridge.act(document, step)", step)
            page.evaluate("bridge.distil(document)")

    def serve(route):
        body = pages.get(route.request.url.removeprefix("http://site.test"))
        route.fulfill(status=404 if body is None else 200, body=body or b"", content_type="text/html")

    with sync_playwright() as playwright:
        flags = [*FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND"]
        page = playwright.chromium.launch(executable_path=executable, args=flags).new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.route("**/*", serve)
        page.add_init_script(f"window.bridge = {bridge}")
        return best_ms(list(pages), episode, 1)


def yardstick():
    """The `distil` and `act` of peer.mjs, as an expression."""
    source = (HERE / "peer.mjs").read_text("utf-8")
    functions = source[source.index("const json =") : source.index("const pages =")]
    return f"(() => {{ {functions}; return {{ distil, act }}; }})()"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--no-chromium", action="store_true")
    arguments = parser.parse_args()
    pages = {path: data for path, data in annotated_pages(arguments.folder).items() if has_scripts(parse_html(data))}
    if not pages:
        parser.error("no annotated page there has scripts")
    steps, workload = {}, []
    with Session(pages, scripts=True) as session:
        for path, data in pages.items():
            session.open(path)
            steps[path] = steps_for(session)
            workload.append({"html": charsets.decode(data, session.document.character_set), "steps": steps[path]})

    times, bridge = time_wci_sim(pages, steps), yardstick()
    if has_node_packages():
        times["jsdom"] = run_node("episode.mjs", workload={"pages": workload, "bridge": bridge, "rounds": ROUNDS})
    if not arguments.no_chromium and (chromium := shutil.which("chromium")):
        times["Playwright with Chromium"] = time_chromium(chromium, pages, steps, bridge)
    rows = [[name, ms, f"{times['jsdom'] / ms:.1f}" if "jsdom" in times else "-"] for name, ms in times.items()]
    title = f"Episodes with scripts: {len(pages)} pages, {sum(map(len, steps.values()))} actions"
    print_table(title, ["", "ms an episode", "times as fast as jsdom"], rows)


if __name__ == "__main__":
    main()
