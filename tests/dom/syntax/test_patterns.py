from concurrent.futures import ThreadPoolExecutor

from tests.dom.syntax.recorded import disagreements
from wci_sim.dom.syntax.patterns import pattern_mismatch


def test_agrees_with_chromium():
    assert not disagreements("pattern", lambda case: pattern_mismatch(*case))


def test_a_pattern_that_does_not_compile_is_ignored():
    assert not any(pattern_mismatch(pattern, "!") for pattern in (r"[\w-]", "[a-z-]", "[(]", "a)(b", r"\-"))


def test_a_runaway_match_is_a_mismatch_on_any_thread_and_spoils_no_other():
    cases = [("(a+)+b|a*c", "a" * 60 + "c"), ("(ab)+", "abab"), ("(ab)+", "aba")]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda case: pattern_mismatch(*case), cases)) == [True, False, True]


def test_rough_values():
    assert not pattern_mismatch("a+", "a" * 1_000_000)
    assert not pattern_mismatch("..", "\0\ud800")


def test_a_huge_count_of_nothing_ends():
    assert pattern_mismatch(r"()\1{999999999}", "a")
