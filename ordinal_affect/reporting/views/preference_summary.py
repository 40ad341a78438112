"""What a `Preferences` holds. Its answer and its notes give every count."""

from ordinal_affect.preferences.summary import PreferenceSummary
from ordinal_affect.reporting.blocks import Lead, Section
from ordinal_affect.reporting.views import page_view


@page_view.register
def _sections(result: PreferenceSummary) -> list[Section]:
    return [Section("Preferences", [Lead(result.answer)])]
