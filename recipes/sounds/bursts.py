"""Labels for EmoGator's clips, whose own labels are only the emotions that people were asked for.

The teacher alone misses most short laughs. So a regression learns from its scores and the clip's
rhythm which clips answer "amusement" and "sadness", and judges the speakers that it has not seen.
The thresholds are set by hand, to keep the clear cases.
"""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import scale

from recipes.network import corpora
from recipes.sounds.pieces import heard, whole
from recipes.sounds.store import Stored, read, stored

AMUSEMENT, SADNESS = 2, 24  # EmoGator's numbers for its prompts
UNHAPPY = {11, 16, 19, SADNESS, 26}  # also distress, guilt, pain and shame
ALARMED = {3, 11, 13, 15, 19, 27}  # anger, distress, elation, fear, pain and a bad surprise
TEACHER_CLASSES_USED = 110  # YAMNet's first classes: voices, bodies and animals
SHORTEST_FRAMES = 18


def bursts(root: Path) -> list[Stored]:
    return stored(root, "emogator", read(clip.path for clip in corpora.emogator(root)))


def speaker_and_prompt(clip: Stored) -> tuple[int, int]:
    speaker, prompt, _ = Path(clip.name).stem.split("-")
    return int(speaker), int(prompt)


def _describe(clip: Stored) -> np.ndarray:
    """Return the length, the spectrum of the level's changes, and the teacher's scores."""
    piece = whole(clip)
    level = piece.log_mel[piece.first : piece.last].astype(np.float32).max(axis=1)
    changes = np.diff(level.clip(level.max() - 30), prepend=level[0])
    rhythm = np.abs(np.fft.rfft(changes, 128))[1:41].reshape(-1, 2).mean(axis=1)
    scores = clip.scores[:, :TEACHER_CLASSES_USED].astype(np.float32).max(axis=0)
    return np.log(np.concatenate([[len(level)], rhythm + 10, scores + 0.004]))


def _kind(prompt: int, frames: float, amused: float, sad: float, scream: float) -> str:
    if max(amused, sad) < 0.03 and scream < 0.01 and prompt not in (AMUSEMENT, SADNESS):
        return "other"
    if frames < SHORTEST_FRAMES:
        return "doubtful"
    if prompt in ALARMED and scream > 0.08 and max(amused, sad) < 0.15:
        return "scream"
    if prompt in UNHAPPY:
        return "crying" if sad > (0.1 if prompt == SADNESS else 0.35) else "doubtful"
    is_laughter = amused > (0.1 if prompt == AMUSEMENT else 0.45) and prompt not in ALARMED - {13}
    return "laughter" if is_laughter else "doubtful"


def bursts_by_kind(root: Path) -> dict[str, list[Stored]]:
    """Sort the clips into `laughter`, `crying`, `scream`, `other` and `doubtful`."""
    clips = bursts(root)
    speakers, prompts = np.array(list(map(speaker_and_prompt, clips))).T
    features = np.array(list(map(_describe, clips)), np.float32)
    answers = (prompts == AMUSEMENT) + 2 * (prompts == SADNESS)
    chances = cross_val_predict(
        LogisticRegression(C=0.03, max_iter=300),
        scale(features.astype(float)),
        answers,
        groups=speakers,
        cv=GroupKFold(4),
        method="predict_proba",
    )
    kinds: dict[str, list[Stored]] = {}
    for clip, prompt, row, (_, amused, sad) in zip(clips, prompts, features, chances, strict=True):
        kind = _kind(prompt, np.exp(row[0]), amused, sad, heard(root, clip)["scream"])
        kinds.setdefault(kind, []).append(clip)
    return kinds
