"""How often the intervals cover the truth, and how often raters are flagged.

    python -m benchmarks.calibration [intervals | further | classical | order | flags] [--runs 2000]

The tables are those of docs/calibration.md. The seed was fixed before the first run.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ordinal_affect import reliability
from ordinal_affect.datasets import simulate_ratings
from ordinal_affect.reliability.ratings.flags import with_dissenters

SEED = 1
SEVEN_POINTS = np.linspace(-2, 2, 6)
SKEWED = np.array([1.0, 1.8, 2.6])  # about three quarters of the answers are the lowest level
SCALES = {
    "7 levels": SEVEN_POINTS,
    "4 skewed levels": SKEWED,
    "5 levels": np.array([-1.5, -0.5, 0.5, 1.5]),
    "5 levels, ceiling": np.array([-2.4, -1.7, -1.0, -0.2]),  # over half are the highest level
    "yes 20%": np.array([1.15]),
}
QUADRATIC = partial(reliability.cohen_kappa, weights="quadratic")


@dataclass(frozen=True)
class Design:
    """Rating = item (sd 1) + the rater's offset + noise, perhaps cut into levels."""

    n_items: int = 30
    n_raters: int = 6
    missing: float = 0.0
    per_item: int | None = None
    noise: float = 0.8
    offset: float = 0.5
    cuts: np.ndarray | None = None
    tails: bool = False  # items and noise from Student's t on 6 degrees of freedom
    uneven: bool = False  # the logarithm of a rater's noise has a standard deviation of 0.3

    def __str__(self) -> str:
        parts = [f"{self.n_items} x {self.n_raters}"]
        parts += [f"{self.missing:.0%} missing"] * bool(self.missing)
        parts += [f"{self.per_item} per item"] * bool(self.per_item)
        parts += [f"noise {self.noise:g}"] * (self.noise != Design.noise)
        parts += [f"offsets {self.offset:g}"] * (self.offset != Design.offset)
        parts += [name for name, cuts in SCALES.items() if cuts is self.cuts]
        parts += ["heavy tails"] * self.tails + ["uneven noise"] * self.uneven
        return ", ".join(parts)

    def draw(self, rng, *, new_raters=False, n_items=None):
        shape = (n_items or self.n_items, self.n_raters)
        offsets = np.linspace(-1, 1, self.n_raters)
        offsets = rng.standard_normal(self.n_raters) if new_raters else offsets / offsets.std()
        grid = self.scatter(rng, (shape[0], 1)) + self.offset * offsets
        grid += self.noises(rng, self.n_raters) * self.scatter(rng, shape)
        if self.cuts is not None:
            grid = np.digitize(grid, self.cuts).astype(float)
        grid[rng.random(shape) < self.missing] = np.nan
        if self.per_item:
            grid[rng.random(shape).argsort(axis=1) >= self.per_item] = np.nan
        return grid

    def scatter(self, rng, shape):
        return rng.standard_t(6, shape) / 1.5**0.5 if self.tails else rng.standard_normal(shape)

    def noises(self, rng, shape):
        return self.noise * rng.lognormal(-0.09, 0.3, shape) if self.uneven else self.noise


def coverage(measure: Callable, draw: Callable, truth: float, runs: int) -> dict:
    """A run without an interval counts as a miss."""
    found = [measure(draw(), raters="columns") for _ in range(runs)]
    low, high = np.array([(each.ci_low, each.ci_high) for each in found]).T
    covered = 100 * np.mean((low <= truth) & (truth <= high))
    mark = "" if 93 <= covered <= 97 else " (short)" if covered < 93 else " (over)"
    width = f"{np.nanmedian(high - low):.2f}"
    return {"Truth": f"{truth:.2f}", "Coverage": f"{covered:.1f}%{mark}", "Width": width}


def same_raters(name: str, measure: Callable, design: Design, runs: int) -> dict:
    """These raters on new items. The truth is the value on 200,000 items."""
    rng = np.random.default_rng(SEED)
    everything = design.draw(rng, n_items=200_000)
    truth = measure(everything, raters="columns", confidence_level=None).estimate
    found = coverage(measure, partial(design.draw, rng), truth, runs)
    return {"Coefficient": name, "Design": str(design)} | found


def new_raters(form: str, design: Design, runs: int, interval: str | None = None) -> dict:
    """Raters and items are both drawn anew, and the truth follows from the variances."""
    rng = np.random.default_rng(SEED)
    truth = 1 / (1 + design.noise**2 + design.offset**2 * (form != "ICC3"))
    if design.cuts is not None:  # ICC2 is the correlation of two random raters' ratings
        size = (2, 2_000_000)
        error = np.hypot(design.noise, design.offset) * rng.standard_normal(size)
        truth = np.corrcoef(np.digitize(rng.standard_normal(size[1]) + error, design.cuts))[0, 1]
    if form.endswith("k"):
        truth = design.n_raters * truth / (1 + (design.n_raters - 1) * truth)
    draw = partial(design.draw, rng, new_raters=True)
    found = coverage(partial(reliability.icc, form=form, interval=interval), draw, truth, runs)
    return {
        "Coefficient": form + (f", {interval}" if interval else ""),
        "Design": str(design),
    } | found


def intervals(runs: int):
    levels, gaps = Design(cuts=SEVEN_POINTS), Design(missing=0.2, cuts=SEVEN_POINTS)
    sparse = Design(200, 40, per_item=3)
    for level, designs in {
        "interval": [Design(), Design(missing=0.2), Design(noise=2), Design(noise=0.3), sparse],
        "ordinal": [
            levels, gaps, Design(missing=0.5, cuts=SEVEN_POINTS), Design(10, cuts=SEVEN_POINTS),
            Design(n_raters=2, cuts=SEVEN_POINTS), Design(cuts=SKEWED), Design(300, cuts=SKEWED),
        ],
        "nominal": [levels, gaps],
    }.items():  # fmt: skip
        for design in designs:
            alpha = partial(reliability.krippendorff_alpha, level=level)
            yield same_raters(f"Alpha, {level}", alpha, design, runs)
    for form, designs in {
        "ICC1": [Design(offset=0), Design(missing=0.2, offset=0)],
        "ICC2": [
            Design(), Design(missing=0.2), Design(missing=0.5), levels, gaps, sparse,
            Design(offset=1), Design(missing=0.2, offset=1), Design(300), Design(300, offset=1),
            Design(n_raters=3, offset=1), Design(cuts=SKEWED),
        ],
        "ICC2k": [Design(), Design(300, offset=1), Design(n_raters=3, offset=1)],
        "ICC3": [Design(), Design(missing=0.2), sparse],
    }.items():  # fmt: skip
        for design in designs:
            yield new_raters(form, design, runs)
    two = Design(n_raters=2, cuts=SEVEN_POINTS)
    for name, measure, design in [
        ("Fleiss' kappa", reliability.fleiss_kappa, gaps),
        ("Gwet's AC1", partial(reliability.gwet_ac, scale=range(7)), gaps),
        ("Kendall's W", reliability.kendall_w, levels),
        ("Mean Spearman", reliability.mean_spearman, gaps),
        ("Mean quadratic kappa", QUADRATIC, gaps),
        ("Quadratic kappa", QUADRATIC, two),
        ("Concordance", reliability.concordance, Design(n_raters=2)),
    ]:
        yield same_raters(name, measure, design, runs)


def further(runs: int):
    """Designs that played no part in the choice of the methods."""
    five, ceiling, rare = (SCALES[name] for name in ("5 levels", "5 levels, ceiling", "yes 20%"))
    for form, design in [
        ("ICC2", Design(60, 4, offset=0.7, cuts=five)),
        ("ICC2", Design(1000, 3)),
        ("ICC2", Design(15, 20)),
        ("ICC2", Design(50, 2, offset=0.2)),
        ("ICC2", Design(40, 5, cuts=ceiling)),
        ("ICC2", Design(40, 5, missing=0.3, cuts=ceiling)),
        ("ICC2", Design(80, 8, cuts=rare)),
        ("ICC2", Design(50, 5, tails=True)),
        ("ICC2", Design(200, 8, offset=0.2, uneven=True)),
        ("ICC2k", Design(100, 10, noise=1.5, cuts=five)),
        ("ICC1", Design(50, 4, offset=0, cuts=ceiling)),
        ("ICC3", Design(50, 5, tails=True)),
    ]:
        yield new_raters(form, design, runs)
    ordinal, interval, nominal = (
        (f"Alpha, {level}", partial(reliability.krippendorff_alpha, level=level))
        for level in ("ordinal", "interval", "nominal")
    )
    for name, measure, design in [
        ("ICC3, same raters", partial(reliability.icc, form="ICC3"), Design(40, 5, cuts=ceiling)),
        ("Cronbach's alpha", reliability.cronbach_alpha, Design(40, 5, cuts=ceiling)),
        (*ordinal, Design(40, 5, cuts=ceiling)),
        (*ordinal, Design(20, 12, cuts=five)),
        (*ordinal, Design(100, 30, per_item=2, cuts=five)),
        (*interval, Design(40, 5, cuts=ceiling)),
        (*interval, Design(50, 5, tails=True)),
        (*interval, Design(cuts=SKEWED)),
        (*nominal, Design(40, 3, cuts=rare)),
        ("Fleiss' kappa", reliability.fleiss_kappa, Design(20, 4, cuts=five)),
        ("Fleiss' kappa", reliability.fleiss_kappa, Design(30, 5, cuts=rare)),
        ("Gwet's AC1", partial(reliability.gwet_ac, scale=range(2)), Design(30, 5, cuts=rare)),
        (
            "Gwet's AC2",
            partial(reliability.gwet_ac, weights="quadratic", scale=range(5)),
            Design(30, 4, cuts=ceiling),
        ),
        ("Cohen's kappa", reliability.cohen_kappa, Design(30, 2, offset=0.2, cuts=five)),
        ("Cohen's kappa", reliability.cohen_kappa, Design(50, 2, offset=0.2, cuts=rare)),
        ("Mean kappa", reliability.cohen_kappa, Design(30, 4, cuts=five)),
        ("Quadratic kappa", QUADRATIC, Design(30, 2, offset=0.2, cuts=ceiling)),
        ("Mean quadratic kappa", QUADRATIC, Design(40, 5, cuts=ceiling)),
        ("Kendall's W", reliability.kendall_w, Design(40, 5, cuts=ceiling)),
        ("Mean Spearman", reliability.mean_spearman, Design(20, 12, cuts=five)),
        ("Concordance", reliability.concordance, Design(50, 2, tails=True)),
    ]:
        yield same_raters(name, measure, design, runs)


def classical(runs: int):
    """The intervals that are available by name, where they differ most from the defaults."""
    for design in [Design(300, offset=1), Design(n_raters=3, offset=1), Design(cuts=SKEWED)]:
        for interval in ("f", "mls"):
            yield new_raters("ICC2", design, runs, interval)
    for name, measure, design in [
        ("Fleiss' kappa", reliability.fleiss_kappa, Design(missing=0.2, cuts=SEVEN_POINTS)),
        ("Quadratic kappa", QUADRATIC, Design(n_raters=2, cuts=SEVEN_POINTS)),
    ]:
        yield same_raters(f"{name}, wald", partial(measure, interval="wald"), design, runs)


def order(runs: int):
    """No rater drifts, tires or anchors, so each interval should cover 0."""
    rng = np.random.default_rng(SEED)
    for n_items, n_raters, missing in [(30, 6, 0), (16, 60, 0), (40, 4, 0), (100, 20, 0.85)]:
        found = [
            reliability.order_effects(
                simulate_ratings(n_items, n_raters, missing=missing, random_state=rng).data,
                order="trial",
            )
            for _ in range(runs)
        ]
        row = {"Design": str(Design(n_items, n_raters, missing))}
        for name in ("drift", "fatigue", "carry_over"):
            effects = [getattr(each, name) for each in found]
            row[name] = f"{np.mean([each.ci_low <= 0 <= each.ci_high for each in effects]):.1%}"
        yield row


def flags(runs: int):
    """Honest raters differ in offset, gain and noise. One bad rater, or none, is planted."""
    rng = np.random.default_rng(SEED)
    for n_items, n_raters, noise, missing, level in [
        (30, 6, 0.5, 0, "ordinal"),
        (30, 6, 1.0, 0, "ordinal"),
        (100, 6, 1.0, 0, "ordinal"),
        (100, 3, 0.5, 0, "ordinal"),
        (16, 30, 0.5, 0, "ordinal"),
        (200, 30, 0.7, 0.85, "ordinal"),
        (100, 6, 0.5, 0, "nominal"),
    ]:
        scale = list(range(1, 8 if level == "ordinal" else 4))
        caught, false = {"random": [], "reversed": [], "constant": []}, []
        for run in range(runs):
            data = simulate_ratings(
                n_items, n_raters, scale=scale, noise=noise, missing=missing, random_state=rng
            ).data
            fault = ["none", *caught][run % 4]
            planted = data.rater == data.rater.iloc[0]
            honest = data.value[planted].to_numpy()
            data.loc[planted, "value"] = {
                "none": honest,
                "random": rng.choice(scale, len(honest)),
                "reversed": scale[-1] + 1 - honest,
                "constant": rng.choice(scale),
            }[fault]
            flagged = reliability.rater_diagnostics(data, level=level).flag != ""
            if fault != "none":
                caught[fault].append(flagged.pop(data.rater.iloc[0]))
            false.append(flagged.mean())
        design = f"{n_items} x {n_raters}, noise {noise:g}" + f", {missing:.0%} missing" * bool(
            missing
        )
        yield (
            {"Design": design + ", 3 categories" * (level == "nominal")}
            | {
                f"{name.capitalize()} flagged": f"{np.mean(each):.0%}"
                for name, each in caught.items()
            }
            | {"Honest flagged": f"{np.mean(false):.2%}"}
        )


def dissent(runs: int):
    """Twelve raters rate twice. One guesses, and one is as careful on a truth of their own."""
    rng = np.random.default_rng(SEED)
    for n_items, noise, level in [(16, 0.5, "ordinal"), (40, 0.7, "ordinal"), (60, 0.5, "nominal")]:
        edges = np.linspace(-2, 2, 6) if level == "ordinal" else np.array([-0.45, 0.45])
        raters, found = np.tile(np.arange(12), n_items), []
        for _ in range(runs):
            truth = rng.normal(size=(n_items, 2))[:, [0, 1, *[0] * 10]]
            felt = truth + noise * rng.normal(size=(2, n_items, 12))
            felt[:, :, 0] = rng.normal(size=(2, n_items))
            first, second = np.digitize(felt, edges).astype(float)
            marks = reliability.rater_diagnostics(first, raters="columns", level=level).flag
            repeats = raters, first.ravel(), second.ravel()
            marks = with_dissenters(marks.to_numpy(object), repeats, nominal=level == "nominal")
            found.append(marks[:2])
        yield {
            "Design": f"{n_items} x 12, noise {noise:g}" + ", 3 categories" * (level == "nominal")
        } | {
            f"{who}: {flag}": f"{np.mean(marks == flag):.1%}"
            for who, marks in zip(["Guesser", "Dissenter"], np.transpose(found), strict=True)
            for flag in ("random", "dissenting")
        }


def main() -> None:
    parts = {part.__name__: part for part in (intervals, further, classical, order, flags, dissent)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--runs", type=int, default=2000)
    arguments = parser.parse_args()
    for name in [arguments.part] if arguments.part else parts:
        for number, row in enumerate(parts[name](arguments.runs)):
            if number == 0:
                print(f"\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
            print(f"| {' | '.join(row.values())} |", flush=True)


if __name__ == "__main__":
    main()
