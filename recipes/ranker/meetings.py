"""The ICSI meetings as a user would have them: one stream, no names, only the sentences timed."""

from dataclasses import replace

import numpy as np

from peakfinder.analysis.mix import mixed
from peakfinder.analysis.speakers.turns import with_turns
from peakfinder.core import Episode
from peakfinder.core.series import groups

_COMMON_HZ = 140.0
_SHORTEST = 0.2  # seconds that a sentence must have to itself, or a captioner would not hear it


def flattened(meeting: Episode) -> Episode:
    """Sentences never overlap, those said under another are lost, and words are spread evenly.

    The corpus has no spectra by which to tell voices apart, so every voice is moved to one pitch,
    as if that step had worked. Spliced episodes test the step itself.
    """
    words, rows, edges, now = meeting.words, [], [], 0.0
    for _, sentence in groups(words.utterance):
        start, end = words.start[sentence].min(), words.end[sentence].max()
        if start >= now or end - now >= _SHORTEST:
            letters = np.cumsum([0] + [len(text) + 1 for text in words.text[sentence]])
            edges.append(np.interp(letters, [0, letters[-1]], [max(start, now), end]))
            rows.append(sentence)
            now = end
    kept = words[np.concatenate(rows)]
    kept = replace(
        kept,
        start=np.concatenate([each[:-1] for each in edges]),
        end=np.concatenate([each[1:] for each in edges]),
        speaker=np.full(len(kept), "", object),
    )
    voices = [
        replace(each, pitch_hz=each.pitch_hz * np.float32(_COMMON_HZ / np.nanmedian(each.pitch_hz)))
        for each in meeting.contours
        if np.isfinite(each.pitch_hz).any()
    ]
    flat = replace(meeting, contours=(replace(mixed(voices), speaker=""),), words=kept)
    return Episode.of(with_turns(flat), meeting.truth, meeting.groups)
