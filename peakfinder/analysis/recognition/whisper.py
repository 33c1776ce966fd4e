"""Whisper itself: chunks of speech in, timed words out.

faster-whisper supplies the features and the tokenizer, and its engine, CTranslate2, is driven
directly. Chunks do not depend on each other, so they are decoded in batches, on every
core. Only a chunk that goes wrong is decoded again, in halves.
"""

import json
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from math import ceil
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import tokenizers
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from peakfinder.analysis.recognition.alignment_heads import decoder_size, usable_heads
from peakfinder.analysis.recognition.chunks import RATE_HZ, Chunk
from peakfinder.analysis.recognition.word_times import RecognisedWord, missed_speech, time_words
from peakfinder.core import FRAMES_PER_SECOND
from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.io.parallel import cores
from peakfinder.io.text import read_json

# When a decoding has failed: faster-whisper's defaults.
_MAX_COMPRESSION_RATIO = 2.4  # of the text; above it, the decoder is in a loop
_MIN_LOG_PROBABILITY = -1.0  # the tokens' mean
_MAX_NO_SPEECH_PROBABILITY = 0.6
# Set by hand.
_MIN_HALF_FRAMES = 3 * FRAMES_PER_SECOND
_RETRIES = 2  # times that a failed chunk is halved and decoded again
_SMALL_MODEL_BYTES = 160e6  # a worker holds 300 MB with whisper-base; larger models get threads
_BATCH_CHUNKS = 4  # twice as many save 7% of the time and take half as much memory again


def _as_tensor(array: np.ndarray) -> Any:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array))


def _corrected_files(folder: Path) -> dict[str, bytes] | None:
    """The model's files with usable alignment heads, or None if the folder's own are usable."""
    config = read_json(folder / "config.json")
    named = config.get("alignment_heads")
    heads = usable_heads(named, *decoder_size(folder / "model.bin"))
    if heads == named:
        return None
    paths = folder / "model.bin", *folder.glob("vocabulary.*")
    corrected = json.dumps(config | {"alignment_heads": heads}).encode()
    return {path.name: path.read_bytes() for path in paths} | {"config.json": corrected}


def _load(folder: Path, workers: int, threads: int, notes: Notes) -> Any:
    """The model on a GPU that proves to work, and otherwise on the processor."""

    def load(device: str, inter_threads: int, intra_threads: int = 0) -> Any:
        return ctranslate2.models.Whisper(
            str(folder),
            device,
            compute_type="auto",
            inter_threads=inter_threads,
            intra_threads=intra_threads,
            files=_corrected_files(folder),
        )

    if ctranslate2.get_cuda_device_count():
        try:
            model = load("cuda", min(workers, 2))
            # CUDA's libraries are only looked for when they are first needed.
            model.encode(_as_tensor(np.zeros((1, model.n_mels, 3000), np.float32)), to_cpu=True)
        except (RuntimeError, ValueError) as error:
            notes.add(f"The GPU cannot be used ({error}), so Whisper runs on the processor.")
        else:
            return model
    return load("cpu", workers, threads)


class Whisper:
    """A checkpoint, loaded to `transcribe` one recording of about that many `chunks`."""

    def __init__(self, folder: Path, *, chunks: int, notes: Notes) -> None:
        small = (folder / "model.bin").stat().st_size < _SMALL_MODEL_BYTES
        self._workers = min(cores(), 4 if small else 2, chunks)
        try:
            self._vocabulary = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._model = _load(folder, self._workers, cores() // self._workers, notes)
        except Exception as error:  # tokenizers raises no narrower kind
            raise InputError(
                f"{folder}: not a whole Whisper checkpoint ({error}). A CTranslate2 folder needs "
                "model.bin, config.json, its vocabulary and tokenizer.json."
            ) from error
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        self._stopped = threading.Event()

    def knows(self, language: str | None) -> bool:
        if not self._model.is_multilingual:
            return language == "en"
        return re.fullmatch("[a-z]{2,3}", language or "") is not None and (
            self._vocabulary.token_to_id(f"<|{language}|>") is not None
        )

    def transcribe(
        self, chunks: list[Chunk], language: str | None, advance: Callable[[float], None]
    ) -> tuple[list[RecognisedWord], str]:
        """The chunks' words and their language. `advance` is told the chunks that are done."""
        rounds = ceil(len(chunks) / (self._workers * _BATCH_CHUNKS))
        count = min(rounds * self._workers, len(chunks))
        detected: Future[str] = Future()

        def work(number: int) -> list[RecognisedWord]:
            # Every batch is drawn from the whole recording, so the first can tell its language.
            batch = chunks[number::count]
            try:
                states = self._encode(batch, lambda: advance(0.5))
                if number == 0:
                    detected.set_result(language or self._detect_language(batch, states))
            finally:
                if number == 0:
                    detected.cancel()  # if this batch failed, the others must not wait
            words = self._decode(batch, states, detected.result(), _RETRIES)
            advance(len(batch) / 2)
            return words

        with ThreadPoolExecutor(self._workers) as pool:
            try:
                words = [word for batch in pool.map(work, range(count)) for word in batch]
            except RuntimeError as error:  # CTranslate2's kind, as when a GPU's memory runs out
                raise InputError(
                    f"Whisper failed ({error}). Try another checkpoint with --whisper, or keep it "
                    'off the GPU with CUDA_VISIBLE_DEVICES="".'
                ) from error
            finally:
                self._stopped.set()  # Ctrl-C need not wait for whole batches
        return words, detected.result()

    def _raise_if_stopped(self) -> None:
        if self._stopped.is_set():
            raise CancelledError

    def _encode(
        self, chunks: Sequence[Chunk], encoded: Callable[[], None] = lambda: None
    ) -> np.ndarray:
        """The encoder's states. One chunk at a time, since each needs 200 MB on the way."""
        states = []
        for chunk in chunks:
            audio = chunk.samples()
            mel = self._features(np.pad(audio, (0, 30 * RATE_HZ - len(audio))), padding=0)
            states.append(np.array(self._model.encode(_as_tensor(mel[None]), to_cpu=True)))
            self._raise_if_stopped()
            encoded()
        return np.concatenate(states)

    def _detect_language(self, chunks: Sequence[Chunk], states: np.ndarray) -> str:
        """The language of most of this speech."""
        if not self._model.is_multilingual:
            return "en"
        votes: dict[str, float] = {}
        for row, chunk in enumerate(chunks):
            for token, probability in self._model.detect_language(
                _as_tensor(states[row : row + 1])
            )[0]:
                votes[token] = votes.get(token, 0) + probability * float(chunk.speech.sum())
        return max(votes, key=votes.__getitem__).strip("<|>")

    def _decode(
        self, chunks: Sequence[Chunk], states: np.ndarray, language: str, retries: int
    ) -> list[RecognisedWord]:
        """The words of the chunks that `_encode` gave these states for."""
        tokenizer = Tokenizer(self._vocabulary, self._model.is_multilingual, "transcribe", language)
        results = self._model.generate(
            _as_tensor(states),
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]] * len(chunks),
            beam_size=2,  # as quick as 1 in a batch, and corrects most of what 5 would
            suppress_tokens=list(get_suppressed_tokens(tokenizer, [-1])),
            return_scores=True,
            return_no_speech_prob=True,
        )
        recognised: list[RecognisedWord] = []
        for row, (chunk, result) in enumerate(zip(chunks, results, strict=True)):
            self._raise_if_stopped()
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            if (
                result.no_speech_prob > _MAX_NO_SPEECH_PROBABILITY
                and result.scores[0] < _MIN_LOG_PROBABILITY
            ):
                continue
            looping = get_compression_ratio(tokenizer.decode(tokens)) > _MAX_COMPRESSION_RATIO
            tokens = without_loop(tokens) if looping else tokens
            words = list(self._timed_words(chunk, states[row : row + 1], tokens, tokenizer))
            missed = missed_speech(chunk, words)
            if (looping or missed) and retries and len(chunk) > 2 * _MIN_HALF_FRAMES:
                cut = chunk.best_cut(len(chunk) // 3, 2 * len(chunk) // 3)
                halves = [half for half in (chunk[:cut], chunk[cut:]) if half.has_speech]
                again = self._decode(halves, self._encode(halves), language, retries - 1)
                words = again if looping or len(again) > len(words) else words
            recognised += words
        return recognised

    def _timed_words(
        self, chunk: Chunk, states: np.ndarray, tokens: list[int], tokenizer: Tokenizer
    ) -> Iterator[RecognisedWord]:
        """Time the tokens by the decoder's attention, warped onto the audio."""
        if not tokens:
            return
        [path] = self._model.align(_as_tensor(states), tokenizer.sot_sequence, [tokens], len(chunk))
        token, step = np.array(path.alignments).T
        token_starts = 2 * step[np.searchsorted(token, np.arange(len(tokens) + 1))]  # 20 ms steps
        pieces, their_tokens = tokenizer.split_to_word_tokens(tokens)
        edges = token_starts[np.cumsum([0, *map(len, their_tokens)])]
        yield from time_words(chunk, pieces, edges)


def without_loop(tokens: list[int]) -> list[int]:
    """The tokens up to the first repetition of a phrase that repeats to their end."""
    array, keep = np.array(tokens), len(tokens)
    for period in range(1, len(tokens) // 3 + 1):
        differs = np.flatnonzero(array[period:] != array[:-period])
        loop_start = differs[-1] + 1 if len(differs) else 0
        if len(tokens) - loop_start >= 3 * period:
            keep = min(keep, loop_start + period)
    return tokens[:keep]
