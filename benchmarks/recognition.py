"""Recognition beside its peers, and the alignment of untimed text, on speech/reading.mp3.

    python benchmarks/recognition.py DATA [--seconds 180] [--whisper openai/whisper-base]

Every row is a whole process that gives word times, from the same checkpoint and with nothing
cached but that. `--seconds 700` takes the whole recording. It needs the extra `recipes`.
"""

import argparse
import json
import logging
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr
from timing import PEAKFINDER, whole_process

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the peers too
PEERS = {
    "transformers": "transformers pipeline, greedy",
    "defaults": "faster-whisper at its defaults",
    "batched": "faster-whisper, batched and greedy",
}


def run_peer(peer: str, audio: str, checkpoint: str, output: str) -> None:
    samples, rate = soundfile.read(audio, dtype="float32")
    samples = soxr.resample(samples, rate, 16_000)
    if peer == "transformers":
        from transformers import pipeline

        recogniser = pipeline("automatic-speech-recognition", checkpoint, device="cpu")
        greedy = {"num_beams": 1}
        text = recogniser(samples, return_timestamps="word", generate_kwargs=greedy)["text"]
    else:
        from faster_whisper import BatchedInferencePipeline, WhisperModel

        model = WhisperModel(checkpoint)
        if peer == "batched":
            batched = BatchedInferencePipeline(model)
            segments, _ = batched.transcribe(samples, word_timestamps=True, beam_size=1)
        else:
            segments, _ = model.transcribe(samples, word_timestamps=True)
        text = "".join(segment.text for segment in segments)
    Path(output).write_text(json.dumps({"text": text}), encoding="utf-8")


def word_error_rate(truth: str, heard: str) -> float:
    """Levenshtein's distance over words, after Whisper's own normaliser for English."""
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    normalise = EnglishTextNormalizer({})
    spoken = truth.replace("(", "").replace(")", "")  # it would drop the reader's asides
    right, given = normalise(spoken).split(), np.array(normalise(heard).split())
    steps = row = np.arange(len(given) + 1)
    for word in right:
        row = np.r_[row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (given != word))]
        row = np.minimum.accumulate(row - steps) + steps
    return row[-1] / len(right)


def compare_speed(audio: Path, truth: str, whisper: str, peers: list[str], scratch: Path) -> None:
    from peakfinder.analysis.recognition.checkpoints import converted_folder, named_checkpoint
    from peakfinder.io.notes import Notes

    result, minutes = scratch / "heard.json", soundfile.info(audio).duration / 60
    print(
        f"| {minutes:.1f} minutes, {whisper} | seconds | ratio | WER | peak MB | minutes an hour |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    with converted_folder(
        named_checkpoint(whisper), Notes()
    ) as converted:  # in 8 bits, for faster-whisper too
        commands = {"peakfinder": [*PEAKFINDER, "transcribe", audio, "--whisper", whisper, "-o"]}
        for peer in peers:
            checkpoint = whisper if peer == "transformers" else converted
            commands[PEERS[peer]] = [sys.executable, __file__, "--peer", peer, audio, checkpoint]
        scored, ours = [], None  # scored last, or our imports would count in their memory
        for name, command in commands.items():
            seconds, megabytes = whole_process([*command, result], repeats=1)
            ours = ours or seconds
            heard = json.loads(result.read_text(encoding="utf-8"))["text"]
            scored.append((name, seconds, seconds / ours, heard, megabytes))
    for name, seconds, ratio, heard, megabytes in scored:
        print(
            f"| {name} | {seconds:.1f} | {ratio:.1f}x | {word_error_rate(truth, heard):.1%} "
            f"| {megabytes:.0f} | {seconds / minutes:.1f} |"
        )


def check_alignment(audio: Path, sentences: list, whisper: str, scratch: Path) -> None:
    import peakfinder

    def errors(kept: list, separator: str) -> np.ndarray:
        text = scratch / "text.txt"
        text.write_text(separator.join(" ".join(each.text) for each in kept), encoding="utf-8")
        words = peakfinder.words(text, audio=audio, whisper=whisper)
        assert list(words.word) == [word for each in kept for word in each.text]
        firsts = np.cumsum([0, *map(len, kept[:-1])])
        return np.abs(words.start.to_numpy()[firsts] - [each.start[0] for each in kept])

    logging.getLogger("peakfinder").setLevel(logging.ERROR)
    minutes = range(0, max(int(sentences[-1].end[-1]) - 59, 1), 60)
    omitting = [[s for s in sentences if not at <= s.start[0] < at + 60] for at in minutes]
    print(
        "\n| untimed text | sentence starts within 0.5 s | median error, s |\n| --- | --- | --- |"
    )
    for name, texts, separator in (
        ("a sentence a line", [sentences], "\n"),
        ("one paragraph", [sentences], " "),
        ("one paragraph less a minute, the worst of each in turn", omitting, " "),
    ):
        worst = min((errors(kept, separator) for kept in texts), key=lambda e: np.mean(e <= 0.5))
        print(f"| {name} | {np.mean(worst <= 0.5):.1%} of {len(worst)} | {np.median(worst):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=180, help="of the recording to use")
    parser.add_argument("--whisper", default="openai/whisper-base")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    from peakfinder.transcripts import read_transcript

    audio = options.data / "speech" / "reading.mp3"
    truth = read_transcript(audio.with_suffix(".srt"))
    every = [truth[truth.utterance == number] for number in np.unique(truth.utterance)]
    sentences = [each for each in every if each.start[0] < options.seconds]
    with tempfile.TemporaryDirectory() as folder:
        scratch, os.environ["PEAKFINDER_CACHE"] = Path(folder), folder
        if len(sentences) < len(every):
            samples, rate = soundfile.read(audio)
            audio = scratch / "excerpt.flac"
            soundfile.write(audio, samples[: int(every[len(sentences)].start[0] * rate)], rate)
        text = " ".join(word for each in sentences for word in each.text)
        compare_speed(audio, text, options.whisper, options.peers, scratch)
        check_alignment(audio, sentences, options.whisper, scratch)


if __name__ == "__main__":
    run_peer(*sys.argv[2:]) if sys.argv[1:2] == ["--peer"] else main()
