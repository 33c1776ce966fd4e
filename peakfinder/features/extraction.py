"""An episode as a table, with a row per window, utterance, frame or word."""

import numpy as np

from peakfinder.core import Episode, Table, WindowGrid, Words
from peakfinder.features.paper import paper_features


def window_rows(episode: Episode, grid: WindowGrid) -> Table:
    """The paper's features for each window."""
    start, end = grid.start, grid.end
    return {"start": start, "end": end} | paper_features(episode, start, end)


def utterance_rows(episode: Episode) -> Table:
    """The paper's features for each cue, sentence or turn, over its own words alone."""
    assert episode.words is not None
    words = episode.words
    numbers: dict[tuple[int, str], int] = {}  # in order of their start
    keys = zip(words.utterance.tolist(), words.speaker.tolist(), strict=True)
    own = np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
    words = words[np.argsort(own, kind="stable")]
    counts = np.bincount(own)
    stop = np.cumsum(counts)
    first = stop - counts
    start, end = words.start[first], np.maximum.reduceat(words.end, first)
    text = [" ".join(words.text[a:b]) for a, b in zip(first, stop, strict=True)]
    return {
        "start": start,
        "end": end,
        "speaker": words.speaker[first],
        "text": np.array(text, object),
    } | paper_features(episode, start, end, own_words=(words, first, stop))


def frame_rows(episode: Episode) -> Table:
    """The contours, one track or speaker after the other."""
    tables = [
        {
            "time": each.times,
            "speaker": np.full(len(each), each.speaker, object),
            "pitch": each.pitch_hz,
            "voicing": each.voicing,
            "intensity": each.intensity_db,
            "intensity_time": each.times - each.phase + each.intensity_phase,
            "nucleus": each.nuclei,
        }
        for each in episode.contours
    ]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def word_rows(words: Words) -> Table:
    """The words as they were read."""
    return {"start": words.start, "end": words.end, "speaker": words.speaker, "word": words.text}
