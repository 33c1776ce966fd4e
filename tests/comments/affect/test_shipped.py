import numpy as np
import pandas as pd
import pytest

from peakfinder import InputError

pytest.importorskip("torch")

from peakfinder.comments.affect.model import SHIPPED, load_affect_model


@pytest.fixture(scope="module")
def shipped():
    try:
        return load_affect_model()
    except InputError as error:
        if "cannot be loaded" not in str(error):
            raise
        pytest.skip("needs the shipped model's encoder from the model hub")


def test_it_is_small_and_names_its_sources(shipped):
    assert SHIPPED.stat().st_size < 3e6
    assert list(shipped.layout.dimensions) == ["valence", "arousal"]
    assert all(name in shipped.layout.credit for name in ("CSMV", "EmoBank", "CC BY-SA 4.0"))


@pytest.mark.parametrize(
    ("dimension", "lower", "higher"),
    [
        (0, "I hate this, it is awful", "I love this, it is beautiful"),
        (0, "this video 🤮", "this video 😍"),
        (0, "😡", "❤️"),
        (0, "this song is trash ngl", "this song slaps ngl"),
        (0, "so cringe", "bro is the goat"),
        (1, "a calm and quiet afternoon", "OMG THIS IS INSANE!!!"),
        (1, "this video 😴", "this video 😱"),
    ],
)
def test_words_emoji_and_slang_count(shipped, dimension, lower, higher):
    low, high = shipped.score([lower, higher])[:, dimension]
    assert high - low > 0.15


def test_arousal_on_sentences_that_it_never_learned_and_in_any_batch(shipped, unpacked):
    bank = pd.read_csv(next(unpacked("emobank").rglob("emobank.csv")), keep_default_na=False)
    held = bank[bank.split == "dev"][::4]
    scores = shipped.score(held.text.tolist())
    assert np.corrcoef(scores[:, 1], held.A)[0, 1] > 0.4
    alone = np.vstack([shipped.score([text]) for text in held.text[:10]])
    np.testing.assert_allclose(alone, scores[:10], atol=0.02)
