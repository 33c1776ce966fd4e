"""Make the bundled synthetic interview: python -m recipes.sample.make peakfinder/sample

Piper speaks each sentence of the script below, and Praat's overlap-add raises and widens the pitch
of the heightened ones, which are also louder and a little faster. Piper draws its own noise, so
two runs differ slightly. The voices are downloaded from Hugging Face.
"""

import sys
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from huggingface_hub import hf_hub_download
from parselmouth.praat import call
from piper import PiperVoice, SynthesisConfig

from peakfinder.export.captions import Caption, srt

VOICES = {"Host": "john", "Guest": "ljspeech"}
RATE = 22_050  # both voices'
EVEN_RMS = 0.035
ROOM_RMS = 0.0004  # faint noise, since no real pause is digital silence
RAISED_SEMITONES, RAISED_DB = 5.5, 7.0
EVEN_SPREAD, RAISED_SPREAD = 0.8, 1.25  # the pitch's excursions, relative to Piper's own

# A sentence a line. Those that end in an exclamation mark are heightened.
SCRIPT = """\
Host: This is a synthetic interview, and both of its voices are made by a computer.
Host: My guest runs a small bakery by the river.
Host: What does an ordinary morning look like?
Guest: I get there at about four, and turn on the ovens.
Guest: Then I weigh the flour and go through the list of orders.
Host: Last spring the river came over the wall.
Host: Where were you at the time?
Guest: I was terrified!
Guest: The water smashed through the door, and I screamed!
Guest: It was horrible, I thought I was going to die!
Host: How long was the building closed?
Guest: It was about eleven weeks in total.
Guest: The floor had to dry, and the wiring was replaced.
Guest: In the meantime we used the kitchen at the school.
Host: I assume there was a fair amount of paperwork.
Guest: There were several forms, and an inspector came in June.
Host: And what did the insurance company say?
Guest: They lied to me, and I was furious!
Guest: Twenty years I paid them, and they called me a cheat!
Guest: I hate what they did, it was disgusting!
Host: So the repairs were done in stages.
Guest: Yes, we started with the back room, and then moved on to the counter.
Guest: The shelves are a little higher than they were before.
Host: And you opened again in September.
Guest: On a Monday, at the usual time.
Guest: The neighbours had taken up a collection, which covered the new oven.
Host: Oh, that is wonderful, I love that!
Host: What an amazing, beautiful surprise!
Host: I am so thrilled for you, that is fantastic!
Guest: We put a small sign about it next to the window.
Host: What are the opening hours these days?
Guest: Seven until two on weekdays, and until noon on Saturday.
Host: That is the end of this part of the programme.
"""


def load_voice(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json"))
    )


def with_pitch(samples: np.ndarray, semitones: float, spread: float) -> np.ndarray:
    """The same speech with its pitch moved, and stretched about its mean."""
    manipulation = call(parselmouth.Sound(samples, RATE), "To Manipulation", 0.01, 60, 500)
    tier = call(manipulation, "Extract pitch tier")
    mean = call(tier, "Get mean (points)", 0, 0)
    call(tier, "Formula", f"{mean * 2 ** (semitones / 12)} * (self / {mean}) ^ {spread}")
    call([manipulation, tier], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0]


def speak(voice: PiperVoice, sentence: str) -> np.ndarray:
    """One sentence, without the silence around it."""
    raised = sentence.endswith("!")
    chunks = voice.synthesize(sentence, SynthesisConfig(length_scale=0.92 if raised else 1.0))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks]).astype(float)
    audible = np.flatnonzero(np.abs(samples) > 0.02)
    samples = samples[max(audible[0] - RATE // 50, 0) : audible[-1] + RATE // 20]
    change = (RAISED_SEMITONES, RAISED_SPREAD) if raised else (0.0, EVEN_SPREAD)
    samples = with_pitch(samples, *change)
    return samples / samples.std() * EVEN_RMS * 10 ** (raised * RAISED_DB / 20)


def main(folder: Path) -> None:
    voices = {speaker: load_voice(name) for speaker, name in VOICES.items()}
    random = np.random.default_rng(0)
    pieces: list[np.ndarray] = []
    cues: list[Caption] = []
    for line in SCRIPT.splitlines():
        speaker, sentence = line.split(": ", 1)
        same_turn = bool(cues) and cues[-1].speaker == speaker
        pause = random.uniform(0.25, 0.45) if same_turn else random.uniform(0.5, 0.8)
        pieces.append(np.zeros(int(pause * RATE)))
        start = sum(map(len, pieces)) / RATE
        pieces.append(speak(voices[speaker], sentence))
        cues.append(Caption(start, start + len(pieces[-1]) / RATE, sentence, speaker))
    samples = np.concatenate([*pieces, np.zeros(RATE)])
    samples += random.normal(0, ROOM_RMS, len(samples))
    with soundfile.SoundFile(folder / "interview.ogg", "w", RATE, 1, "VORBIS") as file:
        file.title = "A synthetic interview"
        for first in range(0, len(samples), RATE):  # libsndfile's Vorbis crashes on long writes
            file.write(samples[first : first + RATE])
    (folder / "interview.srt").write_text(srt(cues), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
