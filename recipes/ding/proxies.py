"""Section 6.1 of Ding et al.: a comment's valence and arousal, guessed by VADER and LIWC."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from empath import Empath
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from peakfinder.comments.affect.tokens import tokens
from peakfinder.errors import InputError, quoted
from peakfinder.io.tables.reading import read_table

# LIWC2015's headings, then LIWC-22's. LIWC2015 renames the columns of a CSV to "Source (B)".
_LIWC = {"tone": (), "anger": ("emo_anger",), "anx": ("emo_anx",), "sad": ("emo_sad",)}
_TEXT = {"text": ("source_b", "b")}


def liwc_scores(texts: Sequence[str], path: Path) -> pd.DataFrame:
    """The rows of LIWC's exported CSV for these texts."""
    rows = read_table(path, _TEXT | _LIWC, required=["text", *_LIWC])
    row_of = {text: row for row, text in enumerate(rows.text("text"))}
    for text in texts:
        if text.strip() not in row_of:
            raise InputError(f"{path}: no row has the comment {quoted(text)}. Analyse them all.")
    table = pd.DataFrame({name: rows.numbers(name, allow_empty=True) for name in _LIWC})
    table = table.fillna({"tone": 50}).fillna(0)  # LIWC-22 gives no tone without emotion words
    return table.iloc[[row_of[text.strip()] for text in texts]].reset_index(drop=True)


def empath_scores(texts: Sequence[str]) -> pd.DataFrame:
    """An open stand-in for LIWC: the share of words in the nearest of Empath's categories."""
    categories = Empath().cats

    def share(name: str) -> np.ndarray:
        words = set(categories[name])
        return np.array(
            [sum(token in words for token in each) / max(len(each), 1) for each in split]
        )

    split = [tokens(text) for text in texts]
    tone = np.sign(share("positive_emotion") - share("negative_emotion"))
    return pd.DataFrame(
        {
            "tone": tone,
            "anger": share("anger"),
            "anx": share("nervousness"),
            "sad": share("sadness"),
        }
    )


def proxies(texts: Sequence[str], liwc: Path | None) -> pd.DataFrame:
    """LIWC's four scores from 0 to 1, and the paper's `valence` and `arousal` made from them."""
    scores = liwc_scores(texts, liwc) if liwc else empath_scores(texts)
    scores = ((scores - scores.min()) / (scores.max() - scores.min())).fillna(0)
    vader = SentimentIntensityAnalyzer()
    compound = (np.array([vader.polarity_scores(text)["compound"] for text in texts]) + 1) / 2
    return scores.assign(
        valence=(compound + scores.tone) / 2 - 0.5, arousal=scores.anger + scores.anx - scores.sad
    )
