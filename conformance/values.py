"""Valid, invalid and boundary values for generated controls and links."""

# fmt: off
TEXT = (
    "", " ", "a", "abc", "ABC", "tea time", "  padded  ", "a\nb", "a\r\nb\rc", "\n", "\tx\t", "é", "ß€", "Привет",
    "日本語", "שלום", "1 مرحبا", "😀", "😀😀", "a&b=c+d%20", 'say "hi"', "<b>'", "~*-._!()", "\u00a0x\u00a0", "¥‾−",
    "e\u0301", "a\\b", "12", "12345", "x" * 40, "\u2028x", "\x0cx", "a\x7fb", "ｱ①", "\u200f1",
)
NUMBERS = (
    "", "0", "1", "2", "3", "5", "7", "10", "11", "50", "100", "101", "-1", "-0", "-7", "0.1", "0.3", "0.5", "1.5",
    "2.50", ".5", "-.5", "5.", "+5", "007", "1e2", "1E-2", "1e+1", "1e", "1.e1", "1e21", "1e-7", "1e308", "1e309",
    "1,5", " 4", "4 ", "4px", "0x10", "NaN", "Infinity", "٣", "9007199254740993", "0.30000000000000004", "33.333333",
)
DATES = (
    "", "2026-01-01", "2026-01-08", "2026-02-28", "2026-02-29", "2024-02-29", "1900-02-29", "1970-01-01", "1969-12-31",
    "0001-01-01", "0000-01-01", "9999-12-31", "10000-01-01", "02026-01-01", "275760-09-13", "275760-09-14", "2026-1-1",
    "2026-13-01", "2026-04-31", "26-01-01", "01/02/2026", " 2026-01-01", "2026-01-01T00:00", "２０２６-01-01",
)
MONTHS = (
    "", "2026-01", "2026-02", "2026-07", "2025-12", "1970-01", "1969-11", "0001-01", "0000-12", "275760-09",
    "275760-10", "2026-00", "2026-13", "2026-1", "2026-01-01",
)
WEEKS = (
    "", "2026-W01", "2026-W02", "2026-W27", "2026-W53", "2025-W53", "2020-W53", "1970-W01", "1969-W52", "0001-W01",
    "275760-W37", "275760-W38", "2026-W00", "2026-w01", "2026-W1",
)
TIMES = (
    "", "00:00", "02:00", "09:30", "10:00", "12:00:00", "22:00", "23:59", "23:59:59.999", "09:30:15", "09:30:15.5",
    "09:30:15.500", "09:30:00.000", "09:30:15.1234", "09:30:15.", "24:00", "9:30", "09:60", "09:30:60", "09:30Z",
)
MOMENTS = (
    "", "2026-01-01T00:00", "2026-01-01T09:30", "2026-01-01 09:30", "2026-01-01t09:30", "2026-02-28T09:30:00",
    "2026-02-28T09:30:15", "2026-02-28T09:30:15.500", "2026-02-28T09:30:00.010", "2026-02-29T00:00", "2026-01-01",
    "1969-12-31T23:59", "0001-01-01T00:00", "02026-01-01T00:00", "275760-09-13T00:00", "275760-09-13T00:01",
    "2026-01-01T24:00", "2026-01-01T09:30Z",
)
EMAILS = (
    "", "a@example.test", " a@example.test ", "A.B+c@Example.Test", "a@b", "a", "a@", "@b", "a@@b", "a b@c", "a@b..c",
    "a@-b.test", "a@b_c.test", "a@b.", ".a@b", "é@example.test", "a@bücher.test", "a@faß.test", "a@b,c@d", "a@b , c@d",
    "a@b,", ",", "a@b;c@d", "a@\nb", f"a@{'b' * 63}.test", f"a@{'b' * 64}.test", '"a"@b', "a@[::1]",
)
URLS = (
    "", "http://example.test", " https://example.test/a b ", "example.test", "/path", "//example.test", "a:b", "http:",
    "http://", "http:x", "mailto:a@example.test", "http://a b.test", "http://example.test:99999", "http://[::1",
    "http://bücher.test", "ht\ntp://example.test", "1a:b", "http://%zz.test", "http://a^b.test", "file:///x",
)
COLOURS = (
    "", "#000000", "#ff8800", "#FF8800", "#f80", "#f808", "#ff880080", "ff8800", "#ggg", " #ff8800 ", "red",
    "RebeccaPurple", "transparent", "currentcolor", "rgb(1, 2, 3)", "rgb(50% 0% 100%)", "hsl(120 100% 25%)", "nonsense",
)

ORDERED = {
    "number": NUMBERS, "range": NUMBERS, "date": DATES, "month": MONTHS, "week": WEEKS, "time": TIMES,
    "datetime-local": MOMENTS,
}
BY_TYPE = {
    **ORDERED, "email": EMAILS, "url": URLS, "color": COLOURS,
    **dict.fromkeys(("text", "search", "tel", "password", "hidden", "checkbox", "radio", "file"), TEXT),
    **dict.fromkeys(("submit", "image", "reset", "button"), TEXT),
}

STEPS = ("any", "ANY", "1", "2", "3", "7", "60", "900", "0.1", "0.5", "1.5", "0.001", "1e1", "0", "-1", "x", "", " 2")
LENGTHS = ("0", "1", "2", "5", "-1", "x", " 3", "3px")
PATTERNS = (
    "", "[a-z]+", "a|abc", r"\d{5}", r"\p{L}+", ".", "..", r"[\w-]+", r"[\w\-]+", "(", "a)(b", r"[\p{L}--[a-z]]+",
    r".+@example\.test", "(?i:abc)", r"\S+", "^a$", r"(?=.*\d).*",
)
NAMES = (
    "a", "a", "b", "b", "c[]", "q", "", "d é", "名", 'x"y', "l\nm", "k=&", "_charset_", "_CHARSET_", "isindex",
    "action", "submit", "method", "elements", "reset",
)
TARGETS = (
    "next", "next", "/save", "", " ", "?", "?p=2", "?from=start", "../up", "../../../top", "./a/./b/../c",
    "/a b?k=1#top",
    "/é?é=€", "?q=日本", "/%7e%zz?%41", "  /padded\n", "a\\b", "/a|b^c?{x}`'", "//site.test/x", "http://SITE.test:80/y",
    "http:rel", "/x;y=1", "#", "#top", "#n1", "#n2", "#n3", "#%6E4", "#named", "#nowhere", "page?from=start#n2",
    "http://elsewhere.test/", "https://site.test/", "//site.test:8080/",
)
# Only the navigate verb gets this: a link or form with an unparsable URL sends Chromium to about:blank#blocked.
UNPARSABLE = "http://[bad"
OTHER_SCHEMES = ("mailto:a@example.test", "javascript:void(0)", "tel:123")
BASES = ("/shop/v2/", "../app/index.html?b=1", "sub/", "", "#x", "http://elsewhere.test/", "data:,x")
PAGE_CHARSETS = ("windows-1252", "windows-1251", "shift_jis", "iso-8859-2", "euc-kr", "gbk", "euc-jp", "big5")
FORM_CHARSETS = (
    *PAGE_CHARSETS, "utf-8", "UTF-16", "latin1", "ascii", "bogus", "bogus koi8-r", "utf-8,latin1", "", "gb18030",
    "iso-2022-jp", "x-user-defined",
)
METHODS = ("post", "post", "post", "POST", "get", "dialog", "put", "", " post")
ENCTYPES = (
    "multipart/form-data", "multipart/form-data", "text/plain", "TEXT/PLAIN", "application/x-www-form-urlencoded",
    "application/json", "",
)
STYLES = (
    "display:none", "DISPLAY : None !important", "display:none;display:block", "display:block", "display:contents",
    "visibility:hidden", "visibility:collapse", "visibility:visible", "opacity:0", "color:red;/* display:none */",
    "display:none!important;display:block", "display:none;display:bogus", "content-visibility:hidden",
)
COMMANDS = ("show-modal", "close", "request-close", "toggle-popover", "show-popover", "hide-popover", "--own", "bogus")
FILES = (
    {"name": "a.txt", "content": "a\nb\r\n", "type": "text/plain"},
    {"name": 'né "1".csv', "content": "é,€", "type": "Text/CSV"},
    {"name": "日本\n.bin", "content": "", "type": ""},
    {"name": "dir/b\\c", "content": "--x", "type": "application/json; charset=utf-8"},
)
WRONG_SHAPES = (None, True, 4, 2.5, -1, ["a"], {"a": 1})
# fmt: on
