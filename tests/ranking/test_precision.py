"""A guard on the shipped ranker's precision, on data that took no part in making it."""

import numpy as np

from benchmarks import ranker_precision as benchmark


def test_passages_where_people_wept_rank_high_from_their_words_alone(unpacked):
    stories = list(benchmark.testimonies(unpacked("testimony") / "testimony"))
    percentiles = [each for story in stories for each in benchmark.percentiles(story)]
    assert len(percentiles) > 100
    assert np.mean(percentiles) > 0.72  # chance is 0.50, with a standard error of 0.02
    whole = [each for story in stories[::4] for each in benchmark.whole_sentences(story)]
    assert np.mean(whole) > 0.9
