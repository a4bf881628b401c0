"""A selector's tokens: cssselect's, brought up to https://drafts.csswg.org/css-syntax-3/#tokenization"""

import re

from cssselect.parser import SelectorSyntaxError, Token, tokenize

_MISREAD = re.compile(r"(?P<backslash>\\\\|\\(?:0{4}5c|0{0,3}5c(?![0-9a-f]))(?:\r\n|[ \t\r\n\f])?)|\\.|--", re.I)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class InvalidSelectorError(Exception):
    """Breaks the grammar. `:is()` and `:where()` drop such an argument, as browsers do."""


class UnsupportedSelectorError(Exception):
    """Past one of our limits. A browser may accept it, so dropping it from `:is()` could give a wrong match."""


def _respell(found: re.Match[str]) -> str:
    # cssselect unescapes twice, and predates names that start with two hyphens.
    if found["backslash"]:
        return r"\5c \5c "
    return r"\--" if found[0] == "--" else found[0]


def _tokenize(text: str) -> list[Token]:
    source = _MISREAD.sub(_respell, text)
    try:
        tokens = list(tokenize(source))
    except SelectorSyntaxError:
        raise InvalidSelectorError("a quoted string is not closed on its line") from None
    for index, token in enumerate(tokens):
        if token.type == "HASH" and next(tokenize(source[token.pos + 1 : token.pos + 4])).type != "IDENT":
            tokens[index] = Token("DELIM", f"#{token.value}", token.pos)
    return tokens


class Tokens:
    """A cursor over the tokens, which stays on the end once it gets there."""

    def __init__(self, text: str) -> None:
        self._tokens = _tokenize(text)
        self.position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self.position + ahead, len(self._tokens) - 1)]

    def take(self) -> str:
        value = self.peek().value
        self.position += 1
        return value or ""

    def accept(self, *delimiters: str) -> str:
        """Take the next token if it is one of these delimiters; otherwise give the empty string."""
        return self.take() if self.peek().is_delim(*delimiters) else ""

    def skip_space(self) -> bool:
        start = self.position
        while self.peek().type == "S":
            self.position += 1
        return self.position > start

    def name(self, wanted: str) -> str:
        if self.peek().type != "IDENT":
            raise self.unexpected(wanted)
        return self.take()

    def close(self, bracket: str) -> None:
        """Take a closing bracket, for which the end of the text may stand in."""
        self.skip_space()
        if not self.accept(bracket) and self.peek().type != "EOF":
            raise self.unexpected(repr(bracket))

    def at_argument_end(self) -> bool:
        return self.peek().type == "EOF" or self.peek().is_delim(",", ")")

    def skip_argument(self) -> None:
        """Move to the comma or bracket that ends this argument."""
        awaited: list[str] = []
        while self.peek().type != "EOF" and (awaited or not self.at_argument_end()):
            if opener := self.accept(*_CLOSERS):
                awaited.append(_CLOSERS[opener])
            elif awaited and self.accept(awaited[-1]):
                awaited.pop()
            else:
                self.take()

    def skip_brackets(self) -> None:
        """Pass over a function's arguments, if there are any."""
        if self.accept("("):
            self.skip_argument()
            while self.accept(","):
                self.skip_argument()
            self.close(")")

    def argument_holds(self, *values: str) -> bool:
        """Whether these marks and names come in a row."""
        start = self.position
        self.skip_argument()
        tokens, self.position = self._tokens[start : self.position], start
        found = tuple((each.value or "").lower() if each.type in ("DELIM", "IDENT") else "" for each in tokens)
        return any(found[at : at + len(values)] == values for at in range(len(found)))

    def unexpected(self, wanted: str) -> InvalidSelectorError:
        value = self.peek().value
        return InvalidSelectorError(f"expected {wanted}, found {'the end' if value is None else repr(value[:40])}")
