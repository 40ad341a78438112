"""The reliability of sets of labels, from the options of `reliability`."""

import pandas as pd

from ordinal_affect import reliability
from ordinal_affect.core.result import Result
from ordinal_affect.studies.options.model import refuse
from ordinal_affect.studies.reliability.options import ReliabilityOptions

_OWN = "item rater value raters columns blank cluster exclude_raters exclude_items confidence_level"
_FOREIGN = "dimension level scale distance occasion order all_coefficients interval"


def of_sets(table: pd.DataFrame, options: ReliabilityOptions) -> Result:
    """Analyse a table whose answers are sets of labels."""
    refuse(dict.fromkeys(options.given(_FOREIGN), "It cannot apply to sets of labels."))
    return reliability.label_set_reliability(table, **options.given(_OWN))
