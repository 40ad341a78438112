"""The reliability of paired comparisons."""

import math

from ordinal_affect.core.errors import counted
from ordinal_affect.core.estimate import Estimate
from ordinal_affect.core.formats import interval, listing, percent
from ordinal_affect.reliability.pairs.result import PreferenceReliability
from ordinal_affect.reliability.ratings.result import RELIABLE, TENTATIVE, verdict
from ordinal_affect.reporting.blocks import Bullets, Figure, Lead, Methods, Notice, Section, Table
from ordinal_affect.reporting.figures.scaling import plot_choice_agreement

_VERDICTS = {
    "reliable": "The comparisons give a reliable scale: a repeat of the study would order the "
    "items much alike.",
    "tentative": "The comparisons give a scale for tentative conclusions only: a repeat of the "
    "study would order the items somewhat differently.",
    "unreliable": "The comparisons do not give a reliable scale: a repeat of the study could "
    "order the items quite differently.",
    "undefined": "These comparisons are too few, or too uniform, to tell how reliable their "
    "scale is.",
}
_FLAGS = {
    "constant": "Nearly always answered with a tie",
    "one side": "Nearly always chose the same side",
    "reversed": "Chose the opposite of the others",
    "random": "Chose little better than at random",
}
_CHANCE = ("0", "0", "0.25", "0.5", "0.5")
_SHARES = ("agreement", "intransitive", "first_chosen", "ties", "repeats_alike", "follows_ratings")


def sections(result: PreferenceReliability) -> list[Section]:
    """Show the answer, the coefficients, the raters and the method."""
    notes = [f"{part.name}. {part.note}" for part in result.estimates if part.note]
    return [
        Section("Answer", [_lead(result), Bullets(_findings(result)), Notice(result.note)]),
        Section("Coefficients", [_coefficients(result), Bullets(notes)]),
        Section("Raters", _raters(result)),
        Section("Method", [Methods(_methods(result))]),
    ]


def _written(part: Estimate) -> str:
    return interval(part.estimate, part.ci_low, part.ci_high, part.confidence_level)


def _lead(result: PreferenceReliability) -> Lead:
    part = result.split_half
    text = _VERDICTS[verdict(part.estimate)]
    if not math.isnan(part.ci_low) and verdict(part.ci_low) != verdict(part.ci_high):
        text += f" The interval runs from {verdict(part.ci_low)} to {verdict(part.ci_high)}."
    return Lead(text, headline=_written(part), label=part.name)


def _findings(result: PreferenceReliability) -> list[str]:
    findings = []
    if not math.isnan(circular := result.intransitive.estimate):
        findings.append(f"{percent(circular)} of triads run in a circle; guessing gives 25%.")
    if (side := result.side_bias) is not None and (side.ci_low > 0.5 or side.ci_high < 0.5):
        findings.append(
            f"Raters lean towards the item shown {'first' if side.estimate > 0.5 else 'second'}: "
            f"of two equal items, it wins {percent(max(side.estimate, 1 - side.estimate))} of the "
            "time. Scale with an order effect."
        )
    if result.consistency is not None and not math.isnan(result.consistency.estimate):
        findings.append(
            f"{percent(result.consistency.estimate)} of choices follow the person's own ratings."
        )
    flagged = result.flagged
    findings += [
        f"{words}: {listing(flagged.index[flagged == flag])}."
        for flag, words in _FLAGS.items()
        if (flagged == flag).any()
    ]
    return findings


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
    sentences = [
        f"{who} made {counted(result.n_comparisons, 'paired comparison')}{ties} among "
        f"{counted(result.n_items, 'item')}, which were scaled with a Bradley-Terry model.",
        *(
            f"{part.name}: {_written(part)} ({part.method})."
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
