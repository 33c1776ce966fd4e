"""A user's speaker embedder: an ONNX file as WeSpeaker or 3D-Speaker exports it.

Both take Kaldi's filter bank of 16 kHz audio, less its mean over time, as (batch, frames, bands),
and give (batch, dimensions). They differ in the window and in the samples' scale.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path

import numpy as np

from peakfinder.analysis.network import open_session
from peakfinder.analysis.spectrogram import RATE_HZ
from peakfinder.errors import InputError
from peakfinder.io.parallel import cores

Spans = Sequence[tuple[float, float]]  # start and end, in seconds

_USUAL_BANDS = 80  # of both toolkits' models
_BAND_RANGE = range(20, 129)  # that a file may state; outside it, the input is something else
_LEAST_DIMENSIONS = 16  # fewer outputs are a classifier's, not an embedding
_MOST_FIXED_VALUES = 2**22  # of an input whose size the file fixes: a batch of 64 takes 8 s each
_LEVEL = 0.05  # root mean square; every span is scaled to it, clear of Kaldi's floor
_WESPEAKER_SCALE = 2**15  # its samples are 16-bit integers (wespeaker/bin/infer_onnx.py)
_INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


class SpeakerModel:
    """Loads the file and tries it at once, so that a wrong one is refused before any decoding."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = Path(path)
        try:
            self._session = open_session(self._path)
        except OSError as error:
            raise self._refusal(f"it cannot be read ({error.strerror})") from error
        except Exception as error:  # onnxruntime's errors share no narrower class
            raise self._refusal("it is not a whole ONNX model in one file") from error

        inputs = self._session.get_inputs()
        shapes = [tuple(n if isinstance(n, int) else None for n in each.shape) for each in inputs]
        if len(inputs) != 1 or len(shapes[0]) != 3 or inputs[0].type not in _INPUT_TYPES:
            raise self._refusal("it does not take one input of (batch, frames, bands)")
        self._input = inputs[0]
        batch, self._fixed_frames, bands = shapes[0]
        self._batch, self._bands = batch or 1, bands or _USUAL_BANDS
        if (
            self._bands not in _BAND_RANGE
            or (bands is None and self._fixed_frames)
            or self._batch * (self._fixed_frames or 1) * self._bands > _MOST_FIXED_VALUES
        ):
            raise self._refusal(f"its input, {self._input.shape}, is not (batch, frames, bands)")

        metadata = self._session.get_modelmeta().custom_metadata_map  # as sherpa-onnx adds it
        if metadata.get("sample_rate", str(RATE_HZ)) != str(RATE_HZ):
            raise self._refusal("it was made for another sample rate than 16 kHz")
        self._is_wespeaker = self._input.name == "feats" or metadata.get("framework") == "wespeaker"
        self._embedding(np.random.default_rng(0).standard_normal(2 * RATE_HZ))

    def embed(self, read: Callable[[Spans], Iterable[np.ndarray]], spans: Spans) -> np.ndarray:
        """An embedding for each span. `read` gives the spans' mono samples at 16 kHz."""
        with ThreadPoolExecutor(cores()) as pool:
            return np.stack(list(pool.map(self._embedding, read(spans))))

    def _embedding(self, samples: np.ndarray) -> np.ndarray:
        features = self._filter_bank(samples)
        shape = self._batch, self._fixed_frames or len(features), self._bands
        features = np.resize(features, shape).astype(_INPUT_TYPES[self._input.type])
        try:
            # A WeSpeaker model with two embedding layers gives the final one last.
            output = np.asarray(self._session.run(None, {self._input.name: features})[-1], float)
        except Exception as error:
            raise self._refusal(f"it fails on a filter bank of shape {shape}") from error
        if output.shape[:-1] not in {shape[:1], (shape[0], 1)}:
            raise self._refusal(f"its output, {output.shape}, is not (batch, dimensions)")
        if output.shape[-1] < _LEAST_DIMENSIONS or not np.isfinite(output).all():
            raise self._refusal("its output is not an embedding")
        return output[0].ravel()

    def _filter_bank(self, samples: np.ndarray) -> np.ndarray:
        import kaldi_native_fbank as kaldi

        options = kaldi.FbankOptions()
        options.frame_opts.dither = 0
        options.frame_opts.window_type = "hamming" if self._is_wespeaker else "povey"
        options.mel_opts.num_bins = self._bands
        level = _LEVEL * (_WESPEAKER_SCALE if self._is_wespeaker else 1)
        bank = kaldi.OnlineFbank(options)
        bank.accept_waveform(RATE_HZ, (samples * (level / (samples.std() or 1))).tolist())
        frames = np.array([bank.get_frame(i) for i in range(bank.num_frames_ready)])
        return frames - frames.mean(axis=0)

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"{self._path} cannot be the speaker model: {cause}. "
            "Give a speaker embedder in ONNX form, as WeSpeaker or 3D-Speaker exports it."
        )
