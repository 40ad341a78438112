"""t-tests of paired differences: plain, and corrected for overlapping training sets."""

import math
from typing import Any

from scipy import special

from ordinal_affect.core.errors import sentences
from ordinal_affect.core.reading import recorded
from ordinal_affect.core.settings import check_number
from ordinal_affect.significance import tails
from ordinal_affect.significance.results import HypothesisTest
from ordinal_affect.significance.samples import paired


@recorded
def corrected_t_test(
    a: Any,
    b: Any,
    *,
    n_train: float,
    n_test: float,
    alternative: str = "two-sided",
    confidence_level: float | None = 0.95,
) -> HypothesisTest:
    """Compare two models' scores on the same folds of a (repeated) cross-validation.

    Folds share training rows, so their scores are correlated and a plain t-test rejects too
    often. With the differences d over J folds in all, Nadeau and Bengio's correction gives
    ``t = mean(d) / sqrt(var(d) * (1 / J + n_test / n_train))`` on J - 1 degrees of freedom,
    as in R's `correctR::repkfold_ttest`. The effect size is the mean difference, in the
    scores' units, and its interval has the same correction.

    Parameters
    ----------
    a, b : array-like of shape (n_folds * n_repeats,)
    n_train, n_test : float
        The (mean) sizes of one fold's training and test sets.
    alternative : {"two-sided", "greater", "less"}
        "greater" asks whether a's scores are the higher.
    confidence_level : float or None, default=0.95

    Examples
    --------
    >>> a, b = [0.81, 0.78, 0.84, 0.80, 0.79], [0.78, 0.77, 0.79, 0.78, 0.75]
    >>> result = corrected_t_test(a, b, n_train=80, n_test=20)
    >>> round(result.effect_size, 3), round(result.statistic, 3), round(result.pvalue, 3)
    (0.03, 2.828, 0.047)
    """
    check_number("n_train", n_train, above=0)
    check_number("n_test", n_test, above=0)
    method = f"Nadeau and Bengio's variance, for {n_train:g} training and {n_test:g} test rows"
    name = "Corrected resampled t-test"
    return _t_test(a, b, n_test / n_train, name, method, alternative, confidence_level)


@recorded
def paired_t_test(
    x: Any, y: Any, *, alternative: str = "two-sided", confidence_level: float | None = 0.95
) -> HypothesisTest:
    """Test whether the mean of paired differences is zero, as R's `t.test(paired=TRUE)` does.

    The effect size is the mean difference. For ratings, whose steps need not be equal, prefer
    `wilcoxon`; for the folds of a cross-validation, use `corrected_t_test`.

    Examples
    --------
    >>> round(paired_t_test([5.1, 4.8, 6.0, 5.5], [4.0, 4.1, 4.9, 4.2]).statistic, 2)
    8.34
    """
    return _t_test(x, y, 0.0, "Paired t-test", "Student's t", alternative, confidence_level)


def _t_test(
    x: Any,
    y: Any,
    overlap: float,
    name: str,
    method: str,
    alternative: str,
    confidence_level: float | None,
) -> HypothesisTest:
    tails.check_settings(alternative, confidence_level)
    samples = paired(x, y, at_least=2)
    centred = samples.x - samples.y
    n_pairs, mean = len(centred), centred.mean()
    centred -= mean
    spread = math.sqrt(centred @ centred / (n_pairs - 1))
    size = math.sqrt((samples.x @ samples.x + samples.y @ samples.y) / n_pairs)
    varies = spread > 2 * samples.rounding * size
    error = spread * math.sqrt(1 / n_pairs + overlap) if varies else math.nan
    half = math.nan
    if confidence_level is not None:
        half = error * special.stdtrit(n_pairs - 1, (1 + confidence_level) / 2)
    return HypothesisTest(
        name=name,
        statistic_name="t",
        statistic=float(mean / error),
        df=(n_pairs - 1,),
        pvalue=tails.t_pvalue(mean / error, n_pairs - 1, alternative),
        effect_name="mean difference",
        effect_size=float(mean),
        ci_low=float(mean - half),
        ci_high=float(mean + half),
        n=n_pairs,
        n_dropped=samples.n_dropped,
        method=method,
        alternative=alternative,
        confidence_level=confidence_level,
        note=sentences(
            samples.note, "" if varies else "Every difference is the same, so t is undefined."
        ),
    )
