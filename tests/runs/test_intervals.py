import pytest

from wci_sim.runs.intervals import mean, rate


@pytest.mark.parametrize(
    ("successes", "trials", "ends"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (20, 20, (0.8389, 1))],
)
def test_wilsons_interval(successes, trials, ends):
    estimate = rate(successes, trials)
    assert (estimate.low, estimate.high) == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (6, 2.571), (8, 2.365), (30, 2.045), (1000, 1.962)])
def test_students_interval(count, t):
    values = [0.49, 0.51] * (count // 2)
    estimate = mean(count, sum(values), sum(value**2 for value in values))
    assert estimate.high - 0.5 == pytest.approx(t * 0.01 / (count - 1) ** 0.5, rel=2e-3)


def test_one_value_has_no_interval():
    assert str(mean(1, 0.3, 0.09)) == "30.0%"
