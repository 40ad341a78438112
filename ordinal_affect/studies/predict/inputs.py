"""The columns of a table that a model reads."""

from collections.abc import Hashable, Sequence

import pandas as pd

from ordinal_affect.core.columns import column, numbers
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.reading import note_role


def model_inputs(
    data: pd.DataFrame, names: Sequence[Hashable], keys: Sequence[Hashable]
) -> pd.DataFrame:
    """Return the columns `names`: the `keys` as they are, and the features as numbers."""
    try:
        columns = {name: column(data, name) for name in names}
    except InputError as error:
        raise error.amended(f"The model reads {preview(names, 10)}.") from None
    note_role("features", [cells.name for name, cells in columns.items() if name not in keys])
    note_role("keys", [cells.name for cells in columns.values()])
    X = pd.DataFrame(
        {name: cells.array if name in keys else numbers(cells) for name, cells in columns.items()},
        index=data.index,
    )
    if (empty := X.isna().sum()).any():
        warn(
            f"Features are missing in {counted(int(empty.sum()), 'cell')} "
            f"({preview(empty.index[empty > 0])}). A model made by fit uses their training mean."
        )
    return X
