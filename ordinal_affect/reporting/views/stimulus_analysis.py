"""A test of conditions that says for which stimuli it holds."""

from dataclasses import replace

from ordinal_affect.core.errors import sentences
from ordinal_affect.core.formats import label_text
from ordinal_affect.reporting.blocks import Lead, Methods, Paragraph, Section, Table
from ordinal_affect.reporting.views import mixed_model, page_view, significance, terminal_view
from ordinal_affect.significance.mixed import MixedOmnibusTest, MixedTest, StimulusAnalysis
from ordinal_affect.significance.results import SignificanceAnalysis


@page_view.register
def _page(result: StimulusAnalysis) -> list[Section]:
    test = result.test
    if not isinstance(test, MixedTest):
        *sections, method = page_view.dispatch(SignificanceAnalysis)(result)
        said = [
            replace(block, text=sentences(block.text, result.scope))
            if isinstance(block, Methods)
            else block
            for block in method.blocks
        ]
        return [*sections, Section(method.title, said)]
    _, effects, _, *estimates, _ = mixed_model.sections(test.model)
    correction = getattr(test, "correction", None)
    text = sentences(
        mixed_model.methods(test.model, correction),
        test.note,
        f"Result: {test.statistic_text()}." if len(test.model.tests) == 1 else "",
        result.scope,
    )
    return [*_short(result), effects, *estimates, Section("Method", [Methods(text)])]


@terminal_view.register
def _short(result: StimulusAnalysis) -> list[Section]:
    test = result.test
    if not isinstance(test, MixedTest):
        return _page(result)
    headline = test.statistic_text() if len(test.model.tests) == 1 else ""
    answer = [Lead(result.answer, headline=headline, label=test.name)]
    sections = [
        Section("Answer", [*answer, Paragraph(f"Why this test: {result.reason}")]),
        significance.conditions(result),
    ]
    if isinstance(test, MixedOmnibusTest):
        names = dict.fromkeys(["first", "second"], label_text)
        headings = {"statistic": "t", "pvalue_raw": "p, uncorrected"}
        caption = "Each pair of conditions: first minus second, on the scale of the model."
        sections.append(
            Section("Pairs", [Table(test.posthoc, caption, formats=names, headings=headings)])
        )
    return sections
