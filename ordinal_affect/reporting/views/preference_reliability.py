"""The reliability of paired comparisons."""

import math

from ordinal_affect.core.errors import counted
from ordinal_affect.core.estimate import notes_of
from ordinal_affect.core.formats import percent
from ordinal_affect.reliability.pairs.result import PreferenceReliability
from ordinal_affect.reliability.thresholds import RELIABLE, TENTATIVE
from ordinal_affect.reporting.blocks import Bullets, Figure, Lead, Methods, Section, Table
from ordinal_affect.reporting.figures.scaling import plot_choice_agreement
from ordinal_affect.reporting.views import page_view, terminal_view

_CHANCE = ("0", "0", "0.25", "0.5", "0.5")
_SHARES = ("agreement", "intransitive", "first_chosen", "ties", "repeats_alike", "follows_ratings")


@page_view.register
def sections(result: PreferenceReliability) -> list[Section]:
    """Show the answer, the coefficients, the raters and the method."""
    method = Section("Method", [Methods(_methods(result))])
    return [*_short(result), Section("Raters", _raters(result)), method]


@terminal_view.register
def _short(result: PreferenceReliability) -> list[Section]:
    lead = Lead(result.answer, headline=result.split_half.stated(), label=result.split_half.name)
    return [
        Section("Answer", [lead, Bullets(result.findings)]),
        Section("Coefficients", [_coefficients(result), Bullets(notes_of(result.estimates))]),
    ]


def _coefficients(result: PreferenceReliability) -> Table:
    table = result.to_frame()[["estimate", "ci_low", "ci_high"]].rename_axis("coefficient")
    parts = (
        result.split_half,
        result.agreement,
        result.intransitive,
        result.side_bias,
        result.consistency,
    )
    table["guessing"] = [chance for chance, part in zip(_CHANCE, parts, strict=True) if part]
    level = result.confidence_level
    return Table(
        table if level else table.drop(columns=["ci_low", "ci_high"]),
        f"Each coefficient{f' with its {100 * level:g}% interval' if level else ''}, and the value "
        "that guessing would give.",
        headings={"ci_low": "lower", "ci_high": "upper"},
    )


def _raters(result: PreferenceReliability) -> list[Figure | Table]:
    raters = result.raters
    compared = "agreement" in raters
    if compared:
        raters = raters.sort_values("agreement", kind="stable")
    table = Table(
        raters.sort_values("flag", key=lambda flags: flags == "", kind="stable"),
        "Flagged raters first, then the least agreeing. Agreement is the share of a rater's "
        "choices that follow a scale fitted without them. A flag is a reason to look, and "
        "removes nobody.",
        formats={name: percent for name in _SHARES if name in raters},
        headings={name: name.removeprefix("n_").replace("_", " ") for name in raters},
    )
    figure = Figure(
        lambda ax: plot_choice_agreement(result, ax=ax),
        "Each rater's agreement with the others' scale. The dashed line marks guessing.",
    )
    return [figure, table] if compared else [table]


def _methods(result: PreferenceReliability) -> str:
    who = "Anonymous raters" if result.n_raters is None else counted(result.n_raters, "rater")
    ties = f" ({counted(result.n_ties, 'tie')})" if result.n_ties else ""
    made = "made"
    if result.n_trials < result.n_comparisons:
        made = f"answered {counted(result.n_trials, 'trial')}, which gave"
    sentences = [
        f"{who} {made} {counted(result.n_comparisons, 'paired comparison')}{ties} among "
        f"{counted(result.n_items, 'item')}, which were scaled with a Bradley-Terry model.",
        *(
            f"{part.name}: {part.stated()} ({part.method})."
            for part in result.estimates
            if not math.isnan(part.estimate)
        ),
        f"By convention, a reliability of {RELIABLE} or more was taken as reliable, and one of "
        f"{TENTATIVE} or more as tentative.",
    ]
    if len(result.flagged):
        sentences.append(
            f"Screening flagged {counted(len(result.flagged), 'rater')}; none was removed."
        )
    return " ".join(sentences)
