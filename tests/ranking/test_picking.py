import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.core import WindowGrid
from peakfinder.ranking.picking import pick_windows


@given(st.integers(0, 2**32), st.sampled_from([0.1, 1, 3, 12]), st.integers(1, 30))
def test_picks_start_with_the_best_never_overlap_and_leave_no_room(seed, hop, k):
    grid, random = WindowGrid(90, 10, hop), np.random.default_rng(seed)
    scores = np.where(random.random(len(grid)) < 0.3, np.nan, random.random(len(grid)))
    scores[0] = 0.5
    rows = pick_windows(scores, grid, k)
    assert rows[0] == np.nanargmax(scores)
    assert (np.diff(scores[rows]) <= 0).all()
    assert (np.diff(np.sort(grid.start[rows])) >= 10 - 1e-6).all()
    apart = np.abs(grid.start[:, None] - grid.start[rows]).min(axis=1) >= 10 - 1e-6
    assert len(rows) == k or np.isnan(scores[apart]).all()
