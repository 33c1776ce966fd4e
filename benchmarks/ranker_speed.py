"""Time and memory of everything that `find` does after the contours.

    python benchmarks/ranker_speed.py SPEECH_FOLDER

Long recordings are reading.mp3 and address.flac, with their transcripts, in turn and over again.
"""

import sys
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np

from peakfinder.analysis.pipeline import load_episode
from peakfinder.core import FRAMES_PER_CEPSTRUM, Contours, Episode, WindowGrid, Words, frame_at
from peakfinder.ranking.finding import find_peaks
from peakfinder.settings import Settings

_SECONDS = 180  # of each recording at a time


def repeated(parts: list[Episode], hours: float, speakers: int) -> Episode:
    """With `speakers`, the transcript names one of so many at each change of utterance."""
    turns = [parts[turn % len(parts)] for turn in range(round(hours * 3600 / _SECONDS))]
    frames = int(frame_at(_SECONDS))
    lengths = dict.fromkeys(("pitch_hz", "voicing", "intensity_db", "nuclei"), frames)
    columns = {
        name: np.concatenate([np.resize(value, (length, *value.shape[1:])) for value in values])
        for name, length in (lengths | {"cepstra": frames // FRAMES_PER_CEPSTRUM}).items()
        for values in [[getattr(each.contours[0], name) for each in turns]]
    }
    said = [each.words.within(0, _SECONDS - 1) for each in turns]
    turn = np.arange(len(said)).repeat([len(each) for each in said])
    names = ("start", "end", "text", "speaker", "utterance", "valence", "arousal", "pronoun")
    words = Words(*(np.concatenate([getattr(each, name) for each in said]) for name in names))
    words = replace(words, start=words.start + turn * _SECONDS, end=words.end + turn * _SECONDS)
    if speakers:
        number = (words.utterance + 7 * turn) % speakers
        words = replace(words, speaker=number.astype(str).astype(object))
    return Episode("long", len(turns) * _SECONDS, (Contours(**columns),), words)


def main(folder: Path) -> None:
    files = [("reading.mp3", "reading.srt"), ("address.flac", "address.json")]
    parts = [load_episode(folder / audio, folder / text, Settings()) for audio, text in files]
    print("| recording | -k | CPU seconds | MB |\n| --- | --- | --- | --- |")
    for hours, speakers, k in [(1, 0, 3), (1, 0, 300), (10, 0, 3), (10, 200, 3), (10, 0, 3000)]:
        episode, seconds = repeated(parts, hours, speakers), []
        grid = WindowGrid(episode.duration)
        for _ in range(3):
            before = time.process_time()
            find_peaks(episode, grid, k=k)
            seconds.append(time.process_time() - before)
        tracemalloc.start()
        find_peaks(episode, grid, k=k)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        voices = f"{speakers} named speakers" if speakers else "two unnamed voices"
        print(f"| {hours} h, {voices} | {k} | {min(seconds):.2f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
