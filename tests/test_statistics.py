"""The statistics of bench and gate, on seeded samples whose answers are known."""
import ctypes
import math
import random
import statistics

import pytest
from hypothesis import given, strategies

from helpers import ROOT, compile_library

pytestmark = pytest.mark.slow


class Estimate(ctypes.Structure):
    _fields_ = [(name, ctypes.c_double) for name in ("middle", "low", "high")]


class Statistics:
    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))
        self.c.statistics_sequential_median.restype = Estimate
        self.c.statistics_quantile.restype = ctypes.c_double
        self.c.verdict_name.restype = self.c.growth_class.restype = ctypes.c_char_p

    def call(self, function, samples, number):
        array = (ctypes.c_double * len(samples))(*samples)
        return function(array, ctypes.c_size_t(len(samples)), ctypes.c_double(number))

    def interval(self, samples, risk):
        return self.call(self.c.statistics_sequential_median, samples, risk)

    def quantile(self, samples, share):
        return self.call(self.c.statistics_quantile, samples, share)

    def verdict(self, estimate, threshold):
        verdict = self.c.statistics_verdict(estimate, ctypes.c_double(threshold))
        return self.c.verdict_name(verdict).decode()

    def growth(self, cost):
        return self.c.growth_class(ctypes.c_double(math.log10(cost(1e5) / cost(1e4)))).decode()

    def gate(self, draw, threshold, risk=0.01, most=150):
        """Looks after every sample, as the gate does."""
        samples = []
        verdict = "inconclusive"
        while verdict == "inconclusive" and len(samples) < most:
            samples.append(draw())
            verdict = self.verdict(self.interval(samples, risk), threshold)
        return verdict


@pytest.fixture(scope="module")
def stats(tmp_path_factory):
    library = tmp_path_factory.mktemp("statistics") / "statistics.so"
    timing = ROOT / "harness/supervisor/timing"
    names = library.with_name("names.c")
    names.write_text('#include "framecheck/verdicts.h"\n'
                     "const char *verdict_name(int verdict) { return fc_verdict_names[verdict]; }")
    return Statistics(compile_library(timing / "statistics.c", library, timing / "growth.c", names,
                                      f"-I{ROOT / 'harness'}", f"-I{ROOT}", "-D_GNU_SOURCE",
                                      "-lm"))


# Each has a median of 0.
NOISES = {
    "normal": lambda source: source.gauss(0, 0.01),
    "heavy tails": lambda source: 0.005 * math.tan(math.pi * (source.random() - 0.5)),
    "skewed": lambda source: 0.01 * (source.expovariate(1) - math.log(2)),
    "biased processes": lambda source: source.choice([-0.1, 0, 0, 0.1]) + source.gauss(0, 0.003),
}


def exact_evidence(below, count):
    """2^n B(k + 1/2, n - k + 1/2) / pi, in whole numbers."""
    above = count - below
    return (math.comb(2 * below, below) * math.comb(2 * above, above)
            / (2 ** count * math.comb(count, below)))


@pytest.mark.parametrize("risk", [0.05, 0.01, 0.01 / 15])
def test_bounds_are_the_order_statistics_that_exact_arithmetic_gives(stats, risk):
    for count in range(1, 120):
        rejected = [k for k in range((count + 1) // 2) if exact_evidence(k, count) >= 1 / risk]
        found = stats.interval(range(count), risk)
        low = max(rejected, default=-math.inf)
        assert (found.low, found.high) == (low, count - 1 - low)


def test_ten_pairs_are_the_fewest_for_one_case(stats):
    assert stats.interval([1.0] * 9, 0.01).high == math.inf
    assert stats.interval([1.0] * 10, 0.01).high == 1.0


@pytest.mark.parametrize("noise", NOISES)
def test_looking_after_every_sample_keeps_the_risk(stats, noise):
    # The hardest case: the truth lies on the threshold, so either verdict is an error.
    source = random.Random(1)
    verdicts = [stats.gate(lambda: 1.02 + NOISES[noise](source), 0.02, risk=0.1)
                for _ in range(200)]
    assert 0 < 200 - verdicts.count("inconclusive") <= 20


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("ratio, verdict", [(1, "same"), (1.05, "slower"), (0.8, "faster")])
def test_a_clear_change_is_decided(stats, noise, ratio, verdict):
    source = random.Random(2)
    verdicts = [stats.gate(lambda: ratio + NOISES[noise](source), 0.02) for _ in range(100)]
    assert verdicts.count(verdict) >= 98


@pytest.mark.parametrize("middle, low, high, verdict", [
    (1.08, 1.051, 1.1, "slower"), (1.08, 1.05, 1.1, "inconclusive"), (1.04, 1.03, 1.05, "same"),
    (0.9, 0.8, 0.99, "faster"), (0.9, 0.8, 1.01, "same"), (0.97, 0.96, 0.98, "same"),
    (9, -math.inf, math.inf, "inconclusive"), (math.nan, math.nan, math.nan, "inconclusive")])
def test_verdicts(stats, middle, low, high, verdict):
    assert stats.verdict(Estimate(middle, low, high), 0.05) == verdict


@given(strategies.lists(strategies.floats(-1e6, 1e6), min_size=1))
def test_the_interval_holds_the_statistics_median(stats, samples):
    found = stats.interval(samples, 0.01)
    assert found.low <= found.middle == statistics.median(samples) <= found.high


def test_quantiles(stats):
    samples = random.Random(3).sample(range(1, 201), 200)
    assert [stats.quantile(samples, share) for share in (0, 0.5, 0.99, 1)] == [1, 100, 198, 200]
    assert math.isnan(stats.quantile([], 0.5))


@pytest.mark.parametrize("cost, growth", [
    (lambda n: 5, "constant"), (math.log2, "constant"), (math.cbrt, "sublinear"),
    (math.sqrt, "sublinear"), (lambda n: 300 + n, "linear"), (lambda n: n * math.log(n), "linear"),
    (lambda n: 50 * n + n * n, "quadratic"), (lambda n: n ** 3, "cubic or worse")])
def test_growth_classes(stats, cost, growth):
    assert stats.growth(cost) == growth
