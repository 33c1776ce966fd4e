import numpy as np
import pytest

from peakfinder.analysis.speakers.diarization.clustering import (
    Clusters,
    SameSpeaker,
    agglomerate,
    unit,
    ward,
)


@pytest.mark.parametrize("likeness", [ward, SameSpeaker(0.8, 2, 0.5)])
@pytest.mark.parametrize("fixed", [0, 3])
@pytest.mark.parametrize("seed", range(3))
def test_merging_agrees_with_scoring_every_pair_anew(likeness, fixed, seed):
    rng = np.random.default_rng(seed)
    sizes = rng.uniform(1, 40, 14)
    members = Clusters(
        unit(rng.normal(size=(14, 5))) * sizes[:, None], sizes, rng.random(14) * sizes
    )
    expected = [[row] for row in range(14)]

    def score(pair):
        a, b = (Clusters(*(x[expected[n]].sum(0, keepdims=True) for x in members)) for n in pair)
        return likeness(unit(a.embeddings) @ unit(b.embeddings).T, a, b).item()

    while len(expected) > 4:
        a, b = max(((a, b) for b in range(fixed, len(expected)) for a in range(b)), key=score)
        expected[a] += expected.pop(b)
    labels = agglomerate(members, likeness, 4, fixed)
    assert [np.flatnonzero(labels == n).tolist() for n in range(4)] == list(map(sorted, expected))
