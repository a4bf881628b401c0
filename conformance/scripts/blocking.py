"""Generates scripts and sheets that a policy, a hash, a type or CORS may block. Each script logs that it ran."""

import hashlib
import json
from base64 import b64encode
from html import escape
from random import Random

from conformance.cases import HOST, OTHER_HOST, Case
from conformance.scripts.site import file_url

_WATCHER = """<script nonce=good>
for (const type of ["load", "error"])
  document.addEventListener(type, ({ target }) => target.src && console.log(`${type} ${target.id}`), true);
addEventListener("load", () => {
  for (const each of document.querySelectorAll("p")) console.log(`${each.className} ${getComputedStyle(each).display}`);
  for (const each of document.querySelectorAll("button, a")) each.click();
});
</script>"""
_SOURCES = (
    *("'self'", "'self'", "'SELF'", "'none'", "*", "http:", "https:", "data:", "blob:", "*.test", "*:*"),
    *(HOST, OTHER_HOST, f"http://{OTHER_HOST}:80", f"{OTHER_HOST}:81", f"https://{OTHER_HOST}", f"*.{OTHER_HOST}"),
    *(f"{HOST}/lib/", f"{OTHER_HOST}/lib/a.js", f"{OTHER_HOST}/lib", f"{HOST}/LIB/"),
    *(
        "'unsafe-inline'",
        "'unsafe-inline'",
        "'unsafe-eval'",
        "'wasm-unsafe-eval'",
        "'unsafe-hashes'",
        "'unsafe-hashes'",
    ),
    *("'strict-dynamic'", "'strict-dynamic'", "'nonce-other'", "self"),
)
_DIRECTIVES = (
    *("default-src", "default-src", "script-src", "script-src", "SCRIPT-SRC", "script-src-elem", "script-src-attr"),
    *("style-src", "style-src-elem", "connect-src", "frame-src", "child-src"),
)
_TYPES = (
    "application/javascript; charset=utf-8",
    "text/plain",
    "text/html",
    "image/png",
    "text/csv",
    "application/json",
)
_EVALUATIONS = (
    "eval({code})",
    "(0, eval)({code})",
    "new Function({code})()",
    "(async () => {{}}).constructor({code})()",
    "setTimeout({code})",
    "new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))",
)


class _Page:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.hashes: list[str] = []
        """Of its code, for a policy to list."""
        self.count = 0

    def maybe(self, chance: float, name: str, *values: str) -> dict[str, str]:
        return {name: self.random.choice(values)} if self.random.random() < chance else {}

    def name(self) -> str:
        self.count += 1
        return f"n{self.count}"

    def hash_of(self, code: str) -> str:
        algorithm = self.random.choice(("sha256", "sha384", "sha512"))
        digest = b64encode(hashlib.new(algorithm, code.encode()).digest(), self.random.choice((b"+/", b"+/", b"-_")))
        self.hashes.append(f"{algorithm}-{digest.decode()}")
        return self.hashes[-1]

    def url(self, body: str, type: str = "text/javascript") -> str:
        choice = self.random.choice
        headers = {"Content-Type": type} | self.maybe(0.2, "Content-Type", *_TYPES)
        headers |= self.maybe(0.3, "X-Content-Type-Options", "nosniff", "NoSniff, other", "other")
        cors = self.maybe(0.6, "Access-Control-Allow-Origin", "*", f"http://{HOST}")
        cors |= self.maybe(0.3, "Access-Control-Allow-Credentials", "true")
        headers |= self.maybe(0.1, "Cross-Origin-Resource-Policy", "same-origin", "same-site", "cross-origin")
        starts = [f"http://{host}{path}" for host in (HOST, OTHER_HOST) for path in ("/a.js", "/lib/a.js")]
        url = file_url(choice(starts), body, headers | cors)
        return file_url(choice(starts), "", {"Location": url, **cors}, 302) if self.random.random() < 0.1 else url

    def pointing_to(self, attribute: str, body: str, type: str = "text/javascript") -> dict[str, str]:
        right, wrong = self.hash_of(body), self.hash_of("other")
        attributes = {attribute: self.url(body, type)} | self.maybe(0.4, "nonce", "good", "good", "bad")
        attributes |= self.maybe(
            0.3, "integrity", right, right, f"{right}?x", wrong, f"{wrong} {right}", "md5-abcd", ""
        )
        return attributes | self.maybe(0.3, "crossorigin", "", "anonymous", "use-credentials")

    def code(self, depth: int, *, is_module: bool = False) -> str:
        """It logs a name of its own, and may go on to ask for more."""
        name, kind = self.name(), self.random.choice(("insert", "import", "eval", "fetch", "", "")) if depth < 2 else ""
        code, failed = f"console.log('ran {name}');", f"(error) => console.log('{name} ' + error.name)"
        if kind == "insert":
            attributes, text = self.script(depth + 1)
            return f"""{code} {{ const script = document.createElement('script'); script.text = {json.dumps(text)};
                for (const pair of Object.entries({json.dumps(attributes)})) script.setAttribute(...pair);
                document.head.append(script) }}"""
        if kind == "import":
            url = json.dumps(self.url(self.code(depth + 1, is_module=True)))
            return code + (f"import {url}" if is_module else f"import({url}).catch({failed})")
        if kind == "fetch":
            options = self.maybe(0.3, "integrity", self.hash_of(name), self.hash_of("other"))
            fetch = f"fetch({json.dumps(self.url(name))}, {json.dumps(options)})"
            return f"{code} {fetch}.then(() => console.log('{name} fetched'), {failed})"
        if kind == "eval":
            evaluation = self.random.choice(_EVALUATIONS).format(code=json.dumps(self.code(2)))
            return f"{code} try {{ {evaluation} }} catch (error) {{ ({failed})(error) }}"
        return code

    def script(self, depth: int) -> tuple[dict[str, str], str]:
        attributes = {"id": self.name()} | self.maybe(0.3, "type", "module")
        code = self.code(depth, is_module="type" in attributes)
        if self.random.random() < 0.6:
            return attributes | self.pointing_to("src", code) | self.maybe(0.2, "defer", ""), ""
        self.hash_of(code)
        return attributes | self.maybe(0.5, "nonce", "good", "good", "bad"), code

    def part(self) -> str:
        kind = self.random.choice(("script", "script", "script", "script", "handler", "sheet", "frame"))
        if kind == "sheet":
            name = self.name()
            link = self.pointing_to("href", f".{name} {{ display: none }}", "text/css")
            return f"<link rel=stylesheet{_written(link)}><p class={name}></p>"
        if kind == "handler":
            self.hash_of(code := self.code(2))
            return f"<button{_written({'onclick': code})}></button>"
        attributes, text = self.script(0 if kind == "script" else 2)
        markup = f"<script{_written(attributes)}>{text}</script>"
        if kind == "script":
            return markup
        start = f"http://{self.random.choice((HOST, OTHER_HOST))}/lib/page"
        source = self.random.choice(
            ({"srcdoc": markup}, {"src": file_url(start, markup, {"Content-Type": "text/html"})})
        )
        return f"<iframe{_written(source)}></iframe>"

    def link(self) -> str:
        self.hash_of(url := f"javascript:{self.code(2)}")
        return f"<a{_written({'href': url})}></a>"

    def policy(self) -> str:
        def directive() -> str:
            sources = self.random.sample(_SOURCES, self.random.randint(0, 4))
            if self.random.random() < 0.3:
                sources += [f"'{each}'" for each in self.hashes if self.random.random() < 0.7]
            nonce = self.maybe(0.6, "nonce", "'nonce-good'")
            return " ".join([self.random.choice(_DIRECTIVES), *sources, *nonce.values()])

        return "; ".join(directive() for _ in range(self.random.randint(1, 3)))


def _written(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())


def generate_case(seed: int, number: int) -> Case:
    random = Random(f"{seed} {number}")
    page = _Page(random)
    parts = [*(page.part() for _ in range(random.randint(3, 7))), page.link()]
    headers = page.maybe(
        0.5, "Content-Security-Policy", page.policy(), page.policy(), f"{page.policy()}, {page.policy()}"
    )
    headers |= page.maybe(0.1, "Content-Security-Policy-Report-Only", "default-src 'none'")
    if random.random() < 0.4:
        meta = {"http-equiv": "Content-Security-Policy", "content": page.policy()}
        parts.insert(random.choice((0, 0, 0, len(parts))), f"<meta{_written(meta)}>")
    return {"name": f"blocking-{seed}-{number}", "headers": headers, "parts": [_WATCHER, *parts], "is_ordered": False}
