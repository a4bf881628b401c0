"""Seeded pages and selectors, drawn from one small vocabulary so that they often match."""

# ruff: noqa: SIM905
TAGS = "div div p span ul li li section x-y form fieldset legend label details".split()
ATTRIBUTES = """class=a class=b class='a&#9;b' class=A class='--x&#32;1a' class=é class=É id=x id=X id=y id=1 title
    title=a title=A-b title='a&#32;b' title='c:\\data' lang=en lang=en-GB lang=FR lang='' dir=rtl dir=LTR
    lang=en_US rel=Next data-K=v disabled open is=x-z contenteditable contenteditable=false hidden""".split()
LEAVES = [
    *("text", " ", "<!--c-->", "<br>", "<a>a</a>", "<a href=#x>a</a>", "<template><p class=a></p></template>"),
    *("<input>", "<input type=TEXT required>", "<input placeholder=p>", "<input readonly required>"),
    *("<input disabled>", "<meta http-equiv=Content-Language content=fr-CA>"),
    *("<input type=checkbox checked>", "<input type=radio name=r>", "<input type=radio name=r checked>"),
    *("<input type=number min=1 value=0>", "<input type=number max=5 value=2>", "<input type=range required>"),
    *("<input type=email value=x>", "<input type=hidden required>", "<input type=submit>", "<button>b</button>"),
    *(
        "<textarea placeholder=p></textarea>",
        "<progress value=1></progress>",
        "<output></output>",
        "<dialog open></dialog>",
    ),
    "<select required><option value=''>a<optgroup disabled><option>b</optgroup></select>",
    "<svg viewBox='0 0 1 1' class=a><linearGradient id=x type=TEXT /><a xlink:href=#x xml:lang=fr /></svg>",
    "<math lang=en definitionURL=a><mi class=b>x</mi></math>",
]
EVERY_FEATURE = "<!doctype html>" + "".join([*(f"<p {each}></p>" for each in ATTRIBUTES), *LEAVES, "<x-y></x-y>"])
TYPES = "* * div DIV p span li input a x-y svg linearGradient LINEARGRADIENT *|a *|* |a option form".split()
SIMPLE = r""".a .a .b .A .--x .\31\61 .é .É #x #X #y #\31 [title] [TITLE=a] [title=""] [title^=a] [title^=''] [title$=b]
    [title*="\20"] [title~=b] [title|=A] [title|="a"i] [title="c:\\data"] [title=a/**/i] [rel=next] [type=text]
    [data-k] [viewBox] [viewbox] [definitionurl] [href] [*|href] [|href] [xlink\:href] [*|type=text] [class~=a]
    [lang|=EN] :first-child :last-child :only-child :first-of-type :last-of-type :only-of-type :empty :root :scope
    :defined :lang(en) :lang(en-gb) :lang(fr) :dir(rtl) :dir(ltr) :hover :visited :active""".split()
STATES = """:link :any-link :checked :default :indeterminate :disabled :enabled :required :optional :valid :invalid
    :in-range :out-of-range :read-only :read-write :placeholder-shown :open :modal""".split()
SERIES = ["1", "2", "0", "odd", "EVEN", "n", "2n+1", "-n + 2", "3n-1", "+2n - 1", "-2n+5", "n+2", "0n+3"]
FRAGMENTS = [
    *("a", "n", "N", "-n", "n-", "n-1", "2", "+1", "-1", "1.5", "of", "i", "s", "odd", "--", "-", "é", "\\31", "\\"),
    *" \t\n,>+~*|.#:[]()=^$!'\"{}&@;%\0",
    *("::", "/**/", "/*", "#a", ".a", "[a", "[a=b", "'b'", ":is(", ":not(", ":has(", ":nth-child(", ":lang(", ":dir("),
    *(":nth-of-type(", ":root", "::before", ":after", " ", " ", ")", ")"),
]


def page(random, size=40):
    markup, unclosed = [random.choice(["<!doctype html>", ""])], []
    for _ in range(size):
        roll = random.random()
        if roll < 0.45:
            unclosed.append(random.choice(TAGS))
            markup.append(f"<{' '.join([unclosed[-1], *random.sample(ATTRIBUTES, random.randrange(4))])}>")
        elif roll < 0.75 or not unclosed:
            markup.append(random.choice(LEAVES))
        if roll > 0.65 and unclosed:
            markup.append(f"</{unclosed.pop()}>")
    return "".join(markup)


def selector(random, depth=2):
    return ", ".join(_complex(random, depth) for _ in range(random.choice([1, 1, 2])))


def _complex(random, depth):
    text = _compound(random, depth)
    for _ in range(random.choice([0, 0, 0, 1, 1, 2])):
        text += random.choice(["  ", "  ", "  > ", ">", "+", "  ~ "]) + _compound(random, depth)
    return text


def _compound(random, depth):
    tag = random.choice(TYPES) if random.random() < 0.3 else ""
    return tag + "".join(_simple(random, depth) for _ in range(random.choice([0, 1] if tag else [1, 1, 1, 2])))


def _simple(random, depth):
    roll = random.random()
    if roll < 0.1:
        return random.choice(STATES)
    if roll < 0.2:
        return f":nth-{random.choice(['', 'last-'])}{random.choice(['child', 'of-type'])}({random.choice(SERIES)})"
    if roll < 0.6 or depth == 0:
        return random.choice(SIMPLE)
    counted = f":nth-{random.choice(['', 'last-'])}child({random.choice(SERIES)} of "
    opening = random.choice([":not(", ":not(", ":is(", ":where(", ":has(", ":has(> ", ":has(+ ", ":has(~ ", counted])
    return f"{opening}{selector(random, depth - 1)})"


def rough_selector(random):
    """Mostly invalid: loose fragments, or a valid selector with one fragment put in."""
    if random.random() < 0.6:
        return "".join(random.choices(FRAGMENTS, k=random.randint(1, 6)))
    text = selector(random, depth=1)
    cut = random.randrange(len(text) + 1)
    return text[:cut] + random.choice(FRAGMENTS) + text[cut + random.randrange(2) :]
