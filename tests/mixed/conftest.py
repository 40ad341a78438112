from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def crossed():
    """Simulated: 30 raters and 24 songs. `mode` and `tempo` belong to the song."""
    return pd.read_csv(Path(__file__).parent / "reference" / "crossed.csv")
