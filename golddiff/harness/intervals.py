"""95% confidence intervals. Their unit is the case, since runs of one case are far from independent."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean

from golddiff.schemas.scores import Interval

Z = NormalDist().inv_cdf(0.975)


def wilson(rate: float, cases: int) -> Interval:
    """Where a case's value is a mean of runs, and not 0 or 1, this errs on the wide side."""
    weight = Z**2 / cases
    centre = (rate + weight / 2) / (1 + weight)
    half = sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return _around(rate, centre, half, lowest=0)


def paired(differences: Sequence[float]) -> Interval:
    """For the mean of differences between -1 and 1.

    Two made-up pairs join them, half a pair for each outcome, after Agresti and Min. Without those, a few cases
    that all agree would give an interval of no width.
    """
    count = len(differences) + 2
    centre = sum(differences) / count
    variance = (sum(difference**2 for difference in differences) + 1) / count - centre**2
    return _around(fmean(differences), centre, Z * sqrt(variance / count), lowest=-1)


def _around(estimate: float, centre: float, half: float, lowest: float) -> Interval:
    return min(estimate, max(lowest, centre - half)), max(estimate, min(1.0, centre + half))
