import numpy as np
import pandas as pd
import pytest
from support import planted


@pytest.fixture
def study():
    """A table as a clinic has it: text, gaps, truth values, and words for classes."""
    values, y = planted(rows=90, features=12, informative=2, classes=3, shift=1.2)
    random = np.random.default_rng(1)
    values[random.random(values.shape) < 0.05] = np.nan
    table = pd.DataFrame(values, columns=[f"f{i}" for i in range(12)])
    colours = np.array(["red", "green", "blue"], object)[(y + (random.random(90) < 0.15)) % 3]
    colours[[3, 40]] = None
    table.insert(1, "colour", colours)
    table["smoker"] = random.random(90) < 0.4
    table["y"] = np.array(["well", "ill", "cured"])[y]
    return table
