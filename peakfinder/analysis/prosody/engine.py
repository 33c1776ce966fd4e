"""From a recording to its contours."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from peakfinder.analysis.prosody import pitch
from peakfinder.analysis.prosody.blocks import measure_stream
from peakfinder.analysis.prosody.cepstrum import cepstra
from peakfinder.analysis.prosody.frames import INTENSITY_WINDOW, FrameAnalyser, Frames
from peakfinder.analysis.prosody.nuclei import syllable_nuclei
from peakfinder.analysis.spectrogram import SpectrogramBuilder
from peakfinder.audio import Recording, Stream
from peakfinder.core import FRAMES_PER_SECOND, FRAMES_PER_STEP, Contours, Seconds, decibels
from peakfinder.errors import InputError
from peakfinder.io.progress import progress
from peakfinder.settings import Settings

_OPENING_SECONDS = 30  # from which a long stream's floor is first guessed; set by hand


def stream_contours(
    recording: Recording, stream: Stream, settings: Settings, spectrogram: SpectrogramBuilder | None
) -> Iterator[Contours]:
    """The contours of each voice in one stream."""
    analyser, voices, length = _measure_with_adapted_floor(stream, settings, spectrogram)
    count = length * FRAMES_PER_SECOND // stream.rate
    if not count:
        raise InputError(f"{recording.name}: it holds no sound, or less than 10 ms of it.")

    def inside(window: float) -> slice:
        """The frames whose whole window lies in the recording; Praat has no others."""
        ends = np.array([window / 2, length / stream.rate - window / 2]) - analyser.phase(window)
        first, last = np.round(ends * FRAMES_PER_SECOND, 4)
        return slice(int(np.ceil(first)), max(int(np.floor(last)) + 1, 0))

    for name, frames in zip(stream.voices, voices, strict=True):
        has_pitch_window = inside(analyser.pitch_window)
        frames.candidates[: has_pitch_window.start] = frames.candidates[has_pitch_window.stop :] = 0
        reference = pitch.silence_reference(frames)
        ceiling_hz = settings.pitch_ceiling_hz or max(
            pitch.suitable_ceiling(frames, reference), 2 * analyser.floor_hz
        )
        pitch_hz, voicing = pitch.track_pitch(frames, reference, ceiling_hz)
        intensity_db = np.full(count, np.nan, np.float32)
        has_intensity_window = inside(INTENSITY_WINDOW)
        intensity_db[has_intensity_window] = decibels(frames.energy[:count][has_intensity_window])
        yield Contours(
            pitch_hz[:count],
            voicing[:count],
            intensity_db,
            syllable_nuclei(pitch_hz[:count], intensity_db),
            cepstra(frames.bands[: -(-count // FRAMES_PER_STEP)]),
            name,
            (analyser.floor_hz, ceiling_hz),
            analyser.phase(analyser.pitch_window),
            analyser.phase(INTENSITY_WINDOW),
        )


def stream_spectrogram(stream: Stream, spectrogram: SpectrogramBuilder) -> Seconds:
    """Fill the spectrogram and measure nothing else. Returns the length that was decoded."""
    analyser = FrameAnalyser(stream.rate, stream.length, pitch.FLOORS_HZ[0], pitch.CEILINGS_HZ[-1])
    with progress("Reading the audio", stream.length / stream.rate) as advance:
        _, length = measure_stream(
            stream, analyser, advance, spectrogram=spectrogram, prosody=False
        )
    return length / stream.rate


def _measure_with_adapted_floor(
    stream: Stream, settings: Settings, spectrogram: SpectrogramBuilder | None
) -> tuple[FrameAnalyser, list[Frames], int]:
    """Measure with the pitch floor that suits the whole stream.

    The floor sets the window, so it is needed first. The opening suggests one, and only where the
    rest disagrees is the stream measured twice.
    """
    floor_hz = settings.pitch_floor_hz or pitch.FLOORS_HZ[0]
    ceiling_hz = settings.pitch_ceiling_hz or max(pitch.CEILINGS_HZ[-1], 2 * floor_hz)
    analyser = FrameAnalyser(stream.rate, stream.length, floor_hz, ceiling_hz)
    duration = stream.length / stream.rate

    def adapted(voices: list[Frames]) -> FrameAnalyser:
        lowest = settings.pitch_floor_hz or min(map(pitch.suitable_floor, voices), default=floor_hz)
        return analyser if lowest == analyser.floor_hz else replace(analyser, floor_hz=lowest)

    if not settings.pitch_floor_hz and duration > 10 * _OPENING_SECONDS:
        analyser = adapted(
            measure_stream(stream, analyser, lambda _: None, until=_OPENING_SECONDS)[0]
        )
    with progress("Measuring the voice", duration) as advance:
        voices, length = measure_stream(stream, analyser, advance, spectrogram=spectrogram)
    if (better := adapted(voices)) is not analyser:
        del voices
        with progress(f"Measuring again from {better.floor_hz:g} Hz", duration) as advance:
            voices, length = measure_stream(stream, better, advance)
    return better, voices, length
