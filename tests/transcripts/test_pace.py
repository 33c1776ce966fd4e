from math import nan

import pytest

from peakfinder.transcripts.pace import inside_segment


@pytest.mark.parametrize(
    ("starts", "ends", "expected"),
    [
        ([0, 1], [1, 4], [60, 61, 61, 64]),
        ([59.7, 62], [62, 64.3], [59.7, 62, 62, 64.3]),
        ([60, 0, 63], [61, 0, 64], [60, nan, 63, 61, nan, 64]),
        ([0, 0], [0, 0], [nan] * 4),
    ],
    ids=["all elsewhere", "slightly outside", "one elsewhere", "no times"],
)
def test_words_lie_inside_their_segment(starts, ends, expected):
    starts, ends = inside_segment(starts, ends, 60, 64)
    assert starts + ends == pytest.approx(expected, nan_ok=True)
