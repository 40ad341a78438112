"""The reliability of episodes."""

from functools import partial

from ordinal_affect.core.errors import counted, sentences
from ordinal_affect.core.formats import percent
from ordinal_affect.reliability.episodes.result import EpisodeReliability
from ordinal_affect.reliability.thresholds import TENTATIVE
from ordinal_affect.reporting.blocks import Figure, Lead, Methods, Paragraph, Section, Table
from ordinal_affect.reporting.figures.episodes import (
    MOST_LABELS,
    MOST_RATERS,
    plot_timeline,
    timeline_height,
)
from ordinal_affect.reporting.figures.intervals import plot_intervals
from ordinal_affect.reporting.figures.style import rows_height, short
from ordinal_affect.reporting.views import page_view, terminal_view

_SHOWN_STIMULI, _SHOWN_LABELS = 4, 20
_HEADINGS = {
    "estimate": "Alpha",
    "ci_low": "From",
    "ci_high": "To",
    "verdict": "Verdict",
    "prevalence": "Prevalence",
    "episodes": "Episodes",
    "matches": "Matches",
    "f1": "F1",
    "start_difference": "Starts differ (s)",
    "end_difference": "Ends differ (s)",
    "stimuli": "Stimuli",
    "first": "First start (s)",
    "last": "Last end (s)",
}
_SECONDS = dict.fromkeys(["start_difference", "end_difference", "first", "last"], ",.1f")


@page_view.register
def _page(result: EpisodeReliability) -> list[Section]:
    shown = result.labels.head(_SHOWN_LABELS)
    figure = Figure(
        lambda ax: plot_intervals(shown, reference=TENTATIVE, xlabel="Alpha", ax=ax),
        f"Alpha of the {counted(len(shown), 'most marked label')}. The line is at {TENTATIVE}.",
        height=rows_height(len(shown)),
    )
    caption = "Each rater's episodes. An early last end may mean that a rater did not finish."
    answer, slices, events = _short(result)
    return [
        answer,
        Section(slices.title, [*slices.blocks, figure]),
        events,
        _timelines(result),
        Section("Raters", [Table(result.raters, caption, formats=_SECONDS, headings=_HEADINGS)]),
        Section("Method", [Methods(_methods(result))]),
    ]


@terminal_view.register
def _short(result: EpisodeReliability) -> list[Section]:
    guide = (
        "By custom, alpha from 0.8 is reliable and from 0.667 allows tentative conclusions. Time "
        "in which nobody marks a label counts as agreement, so alpha depends on the duration."
    )
    level = result.confidence_level
    slices = f"Krippendorff's alpha in slices of {result.step:g} s" + (
        f", with {100 * level:g}% intervals." if level else "."
    )
    events = (
        f"Episodes match if they share {100 * result.overlap:g}% of their union. F1 is the chance "
        "that another rater has a match for an episode; it is not corrected for chance. The "
        "differences are medians of the matches."
    )
    alphas = Table(result.labels, slices, formats={"prevalence": percent}, headings=_HEADINGS)
    return [
        Section("Answer", [Lead(result.answer), Paragraph(guide)]),
        Section("Agreement over time", [alphas]),
        Section("Events", [Table(result.events, events, formats=_SECONDS, headings=_HEADINGS)]),
    ]


def _timelines(result: EpisodeReliability) -> Section:
    n_labels = result.episodes.groupby("stimulus")["label"].nunique()
    figures = []
    for stimulus, count in n_labels.head(_SHOWN_STIMULI).items():
        n_raters = int(result.seen.loc[stimulus].sum())
        caption = sentences(
            f"The episodes of {short(stimulus)}." if len(result.stimuli) > 1 else "The episodes.",
            f"Shown are the {MOST_LABELS} most marked labels." * (count > MOST_LABELS),
            f"Shown are the first {MOST_RATERS} raters." * (n_raters > MOST_RATERS),
        )
        height = timeline_height(min(count, MOST_LABELS), n_raters)
        draw = partial(lambda name, ax: plot_timeline(result, name, ax=ax), stimulus)
        figures.append(Figure(draw, caption, height=height))
    more = f"These are the first {_SHOWN_STIMULI} stimuli." * (len(n_labels) > _SHOWN_STIMULI)
    return Section("Timeline", [Paragraph(more), *figures])


def _methods(result: EpisodeReliability) -> str:
    level, stimuli = result.confidence_level, result.stimuli
    return sentences(
        f"{counted(len(result.raters), 'rater')} marked episodes of "
        f"{counted(len(result.labels), 'label')} in {counted(len(stimuli), 'stimulus', 'stimuli')} "
        f"({stimuli['duration'].sum():,.0f} s in all).",
        "" if result.duration_given else "Each stimulus was taken to end with its last episode.",
        "A rater's overlapping episodes of one label were joined. Time was cut into slices of "
        f"{result.step:g} s, and a label was coded as present where an episode covered the middle "
        "of a slice. Agreement on each label was measured with Krippendorff's alpha for nominal "
        "data.",
        f"To allow for autocorrelation, {100 * level:g}% intervals were computed with a jackknife "
        f"over {result.unit}, on Fisher's scale."
        if level
        else "",
        "Episodes were also matched one to one in each pair of raters, where their intersection "
        f"over union was at least {result.overlap:g}, and F1 was pooled over the pairs.",
    )
