"""Significance tests beside scipy, statsmodels, scikit-posthocs and pingouin."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Case
from ordinal_affect import significance as sig
from ordinal_affect.studies import analyse_significance


def draw(shape, levels=None):
    rng = np.random.default_rng(0)
    return rng.normal(size=shape) if levels is None else rng.integers(1, levels + 1, shape)


def blocks(n_blocks, n_treatments, levels=None):
    wide = pd.DataFrame(draw((n_blocks, n_treatments), levels)).add_prefix("t")
    wide = wide.set_axis([f"p{i}" for i in range(n_blocks)]).rename_axis("block")
    return wide.reset_index().melt("block", var_name="treatment")


def beside_scipy(ours, theirs):
    def prepare(size):
        from scipy import stats

        x, y = draw((2, size))
        return {"ours": lambda: ours(x, y), "scipy": lambda: getattr(stats, theirs)(x, y)}

    return prepare


def exact_wilcoxon(size):
    from scipy import stats

    x, y = draw((2, size), 7)
    method = stats.PermutationMethod(n_resamples=9999, rng=0)
    return {
        "ours": lambda: sig.wilcoxon(x, y),
        "scipy, 9,999 permutations": lambda: stats.wilcoxon(x, y, method=method),
    }


def exact_mann_whitney(size):
    from scipy import stats

    x, y = draw((2, size), 7)
    method = stats.PermutationMethod(n_resamples=9999, rng=0)
    return {
        "ours": lambda: sig.mann_whitney(x, y),
        "scipy, 9,999 permutations": lambda: stats.mannwhitneyu(x, y, method=method),
    }


def mcnemar(size):
    from statsmodels.stats.contingency_tables import mcnemar as theirs

    x, y = draw((2, size), 2) - 1
    return {
        "ours": lambda: sig.mcnemar(x, y),
        "pandas crosstab + statsmodels": lambda: theirs(pd.crosstab(x, y)),
    }


def corrected_t(size):
    from scipy import stats

    a, b = draw((2, size))
    return {
        "ours": lambda: sig.corrected_t_test(a, b, n_train=90, n_test=10),
        "scipy's uncorrected t": lambda: stats.ttest_rel(a, b).confidence_interval(),
    }


def friedman(n_treatments, posthoc, levels=None):
    def prepare(size):
        import scikit_posthocs
        from scipy import stats

        data = blocks(size, n_treatments, levels)
        pairs = getattr(scikit_posthocs, f"posthoc_{posthoc}_friedman")
        settings = {"p_adjust": "holm"} if posthoc == "conover" else {}

        def theirs():
            wide = data.pivot(index="block", columns="treatment", values="value")
            return stats.friedmanchisquare(*wide.T.to_numpy()), pairs(wide, **settings)

        return {
            "ours": lambda: sig.friedman(data, posthoc=posthoc),
            "scipy + scikit-posthocs": theirs,
        }

    return prepare


def kruskal_wallis(n_groups, levels=None):
    def prepare(size):
        import scikit_posthocs
        from scipy import stats

        data = blocks(size // n_groups, n_groups, levels)

        def theirs():
            groups = [values for _, values in data.groupby("treatment")["value"]]
            dunn = scikit_posthocs.posthoc_dunn(data, "value", "treatment", p_adjust="holm")
            return stats.kruskal(*groups), dunn

        return {
            "ours": lambda: sig.kruskal_wallis(data, group="treatment"),
            "scipy + scikit-posthocs": theirs,
        }

    return prepare


def anova(between):
    def prepare(size):
        import pingouin

        data = blocks(size, 6).assign(arm=np.tile(np.arange(size) % 3, 6))
        design = {"subject": "block", "within": "treatment"} | between
        theirs = pingouin.mixed_anova if between else pingouin.rm_anova
        return {
            "ours": lambda: sig.rm_anova(data, **design),
            "pingouin": lambda: theirs(data, dv="value", correction=True, **design),
        }

    return prepare


def holm(size):
    import pingouin

    pvalues = np.random.default_rng(0).random(size) ** 4
    return {
        "ours": lambda: sig.adjust_pvalues(pvalues),
        "pingouin": lambda: pingouin.multicomp(pvalues, method="holm"),
    }


def study(size):
    import pingouin
    import scikit_posthocs

    data = blocks(size, 5, 7)

    def theirs():
        wide = data.pivot(index="block", columns="treatment", values="value")
        pairs = scikit_posthocs.posthoc_conover_friedman(wide, p_adjust="holm")
        return wide.describe(), pingouin.friedman(wide), pairs

    design = {"paired": True, "subject": "block", "condition": "treatment"}
    return {
        "ours": lambda: analyse_significance(data, **design),
        "pingouin + scikit-posthocs": theirs,
    }


SCRIPT = """
import pandas, pingouin, scikit_posthocs
wide = pandas.read_csv("data.csv").pivot(index="block", columns="treatment", values="value")
print(wide.describe(), pingouin.friedman(wide))
print(scikit_posthocs.posthoc_conover_friedman(wide, p_adjust="holm"))
"""


def command(size):
    folder = tempfile.TemporaryDirectory()
    blocks(size, 5, 7).to_csv(Path(folder.name, "data.csv"), index=False)
    design = ["--paired", "--subject", "block", "--condition", "treatment"]
    options = ["significance", "data.csv", *design, "--json"]  # the peer writes no report either

    def run(*arguments):
        subprocess.run(
            [sys.executable, "-c", *arguments], cwd=folder.name, check=True, capture_output=True
        )

    return {
        "ours": lambda: run("from ordinal_affect.cli.app import main; main()", *options),
        "a script with pingouin + scikit-posthocs": lambda: run(SCRIPT),
    }


PAIRS, TIED = "{size:,} pairs", "{size:,} pairs of 7-point ratings"
CASES = [
    Case("wilcoxon", PAIRS, 30, beside_scipy(sig.wilcoxon, "wilcoxon")),
    Case("wilcoxon, exact", TIED, 40, exact_wilcoxon),
    Case("mann_whitney, exact", "2 x {size:,} 7-point ratings", 40, exact_mann_whitney),
    Case("mcnemar", PAIRS, 300_000, mcnemar),
    Case("paired_t_test", PAIRS, 300_000, beside_scipy(sig.paired_t_test, "ttest_rel")),
    Case("corrected_t_test", "{size:,} folds", 100, corrected_t),
    Case("friedman + Conover", "{size:,} blocks x 5, 7-point", 20_000, friedman(5, "conover", 7)),
    Case("friedman + Nemenyi", "{size:,} blocks x 40", 30, friedman(40, "nemenyi")),
    Case(
        "kruskal_wallis + Dunn", "{size:,} 7-point ratings, 4 groups", 200_000, kruskal_wallis(4, 7)
    ),
    Case("kruskal_wallis + Dunn", "{size:,} values, 100 groups", 3000, kruskal_wallis(100)),
    Case("rm_anova", "{size:,} subjects x 6", 2000, anova({})),
    Case("rm_anova, mixed", "{size:,} subjects x 6, 3 groups", 2000, anova({"between": "arm"})),
    Case("adjust_pvalues", "{size:,} p-values, Holm", 300_000, holm),
    Case("analyse_significance", "{size:,} subjects x 5", 20_000, study),
    Case("ordinal-affect significance", "{size:,} subjects x 5", 2000, command),
]
