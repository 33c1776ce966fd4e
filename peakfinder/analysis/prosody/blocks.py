"""Running the analyser over a stream, block by block and on all cores."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np

from peakfinder.analysis.prosody.frames import FrameAnalyser, Frames
from peakfinder.analysis.spectrogram import SpectrogramBuilder
from peakfinder.audio import Stream
from peakfinder.core import FRAMES_PER_SECOND
from peakfinder.io.parallel import cores

BLOCK_SAMPLES = 2**21  # in smaller blocks, the threads wait on each other for the GIL
_SPANS_PER_CORE = 4  # so that the cores finish together; each span opens a decoder and seeks
_MAX_THREADS = 16  # more add memory and no speed


def _blocks(
    stream: Stream, analyser: FrameAnalyser, first: int, stop: int | None, size: int
) -> Iterator[tuple[np.ndarray, int, int, int]]:
    """Each block's samples, margins included, its first and stop frames, and the samples so far.

    Beyond the recording's ends its first and last samples repeat.
    """
    samples_read = max(analyser.samples_for(first, first)[0], 0)
    source = stream.read(samples_read, None)
    buffered: list[tuple[int, np.ndarray]] = []  # (position of the first sample, samples)
    for frame in count(first, size) if stop is None else range(first, stop, size):
        last = frame + size if stop is None else min(frame + size, stop)
        start, end = analyser.samples_for(frame, last)
        while samples_read < end and (piece := next(source, None)) is not None:
            buffered.append((samples_read, piece))
            samples_read += piece.shape[1]
        last = min(last, -(-samples_read // stream.rate) * FRAMES_PER_SECOND)
        if not buffered or last <= frame:
            return
        end = analyser.samples_for(frame, last)[1]
        buffered = [(at, piece) for at, piece in buffered if at + piece.shape[1] > start]
        parts = [piece[:, max(start - at, 0) : max(end - at, 0)] for at, piece in buffered]
        samples = np.concatenate(parts, axis=1)
        if start < 0 or samples_read < end:
            samples = np.pad(
                samples, ((0, 0), (max(-start, 0), max(end - samples_read, 0))), "edge"
            )
        yield np.ascontiguousarray(samples), frame, last, samples_read


def measure_stream(
    stream: Stream,
    analyser: FrameAnalyser,
    advance: Callable[[float], None],
    *,
    until: int | None = None,
    spectrogram: SpectrogramBuilder | None = None,
    prosody: bool = True,
) -> tuple[list[Frames], int]:
    """The frames of each voice, or of its first `until` seconds, and the samples read.

    Without `prosody` there are no frames, and only the spectrogram is filled.
    """
    seconds = until or stream.length // stream.rate
    block = max(BLOCK_SAMPLES // max(stream.rate * len(stream.voices), 48_000), 1)
    threads = min(cores(), _MAX_THREADS)
    spans = threads * int(np.clip(seconds // (4 * block * threads), 1, _SPANS_PER_CORE))
    spans = max(min(spans, seconds // 10), 1)
    firsts = [seconds * span // spans * FRAMES_PER_SECOND for span in range(spans)]
    stops = [*firsts[1:], until and until * FRAMES_PER_SECOND]
    cancelled = threading.Event()

    def measure_span(first: int, stop: int | None) -> list[tuple[list[Frames], int]]:
        results = []
        blocks = _blocks(stream, analyser, first, stop, block * FRAMES_PER_SECOND)
        for samples, frame, last, samples_read in blocks:
            voices = [analyser.measure(voice, frame, last) for voice in samples if prosody]
            results.append((voices, samples_read))
            if spectrogram is not None:
                offset = analyser.samples_for(frame, last)[0]
                unpadded = samples[:, max(-offset, 0) : samples_read - offset]
                covered = range(frame // FRAMES_PER_SECOND, last // FRAMES_PER_SECOND)
                spectrogram.add(unpadded, max(offset, 0), stream.rate, covered)
            advance((last - frame) / FRAMES_PER_SECOND)
            if cancelled.is_set():
                break
        return results

    with ThreadPoolExecutor(threads) as pool:
        try:
            results = [each for span in pool.map(measure_span, firsts, stops) for each in span]
        finally:
            cancelled.set()  # after an error or Ctrl-C, the other spans stop at their next block
    by_voice = zip(*(voices for voices, _ in results), strict=True)
    joined = [Frames(*map(np.concatenate, zip(*parts, strict=True))) for parts in by_voice]
    return joined, results[-1][1] if results else 0
