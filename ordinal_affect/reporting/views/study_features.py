"""How the recordings of a study fared."""

from ordinal_affect.features.study import StudyFeatures
from ordinal_affect.reporting.blocks import Figure, Lead, Section
from ordinal_affect.reporting.figures.signals import plot_usable
from ordinal_affect.reporting.figures.style import rows_height
from ordinal_affect.reporting.views import answer_only, page_view, terminal_view
from ordinal_affect.reporting.views.signal_quality import quality_table

MAX_RECORDINGS, MAX_SIGNALS = 40, 8


@page_view.register
def sections(result: StudyFeatures) -> list[Section]:
    """Count the recordings that were read, and show where signals cannot be used."""
    usable = result.quality["usable"].unstack("signal", sort=False)
    worst = usable.fillna(0)
    shown = usable.loc[
        usable.index.isin(worst.mean(axis=1).nsmallest(MAX_RECORDINGS).index),
        usable.columns.isin(worst.mean().nsmallest(MAX_SIGNALS).index),
    ]
    caption = "The share of each recording's windows in which a signal has features."
    if shown.shape != usable.shape:
        caption += " Only the worst recordings and signals are drawn."
    return [
        Section("Recordings", [Lead(result.answer)]),
        Section(
            "Usable windows",
            [
                Figure(
                    lambda ax: plot_usable(shown, ax=ax), caption, height=rows_height(len(shown))
                ),
                quality_table(
                    result.quality.sort_values("usable", kind="stable"),
                    "Each signal of each recording, the least usable first.",
                ),
            ],
        ),
    ]


terminal_view.register(StudyFeatures, answer_only)
