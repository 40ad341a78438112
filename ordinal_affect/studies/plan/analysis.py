"""From a pilot's file, or from stated variances alone, to the plan of a study."""

from typing import Any

import pandas as pd

from ordinal_affect.core.result import Result
from ordinal_affect.raters.planning.analysis import plan_study
from ordinal_affect.studies.analysis import Analysis, takes
from ordinal_affect.studies.options.model import refuse
from ordinal_affect.studies.options.shared import AnnotationOptions
from ordinal_affect.studies.plan.options import PlanOptions

_OF_PLAN = (
    "reliability width form effect power design variances n_raters n_items costs confidence_level"
)
_OF_PILOT = "item rater value condition raters scale"


@takes(PlanOptions)
def analyse_plan(data: Any = None, **options: Any) -> Any:
    """Run `plan_study` on a pilot's files, on a selection of their rows, or for each group.

    Parameters
    ----------
    data : path, DataFrame, or a list of those, optional
    **options
        Those of `ordinal-affect plan`.

    Returns
    -------
    StudyPlan
        With `by`, `Results` with one for each group.

    Examples
    --------
    >>> analyse_plan(variances={"item": 1, "residual": 1}, form="ICC3k", reliability=0.9).n_raters
    9
    """
    return Plan(PlanOptions.checked(options)).run([] if data is None else data)[0]


class Plan(Analysis[PlanOptions]):
    """`plan_study`, with or without a pilot."""

    def title(self, name: str) -> str:
        return "The size of the next study"

    def read(self, parts: list[Any], **reader: Any) -> Any:
        if parts:
            return super().read(parts, **reader)
        of_pilot = self.options.given(" ".join([_OF_PILOT, "by", *AnnotationOptions.model_fields]))
        return refuse(
            dict.fromkeys(of_pilot, "It is for a pilot. Name its file, or leave this out.")
        )

    def unchecked_roles(self, options: PlanOptions) -> str:
        return "item rater value" if options.raters else ""

    def analyse(self, table: pd.DataFrame | None, options: PlanOptions) -> Result:
        return plan_study(table, **options.given(f"{_OF_PLAN} {_OF_PILOT}"))
