"""Models of release 0.1.0 open, and give the scores that it gave."""

from pathlib import Path

import pandas as pd
import pytest

from peakfinder import comments

RELEASED = Path(__file__).parents[2] / "released" / "comments"


@pytest.mark.parametrize(
    ("name", "model", "tolerance"),
    [("gru", RELEASED / "gru", 1e-3), ("shipped", None, 0.03)],  # bfloat16 on some processors
    ids=["gru", "shipped"],
)
def test_a_released_model_scores_the_same(name, model, tolerance):
    found = comments.score(RELEASED / "comments.csv", model=model)
    expected = pd.read_csv(RELEASED / f"{name}-scores.csv")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=tolerance, rtol=0)
