import csv
import io
import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from peakfinder import InputError, comments, errors

torch = pytest.importorskip("torch")

from peakfinder.comments.affect import storage  # noqa: E402
from peakfinder.comments.affect.model import load_affect_model  # noqa: E402
from peakfinder.comments.affect.options import choose_options  # noqa: E402
from peakfinder.comments.affect.pretrained import SentenceEncoder  # noqa: E402
from peakfinder.comments.affect.tokens import RESERVED, spelled, tokens  # noqa: E402

GOOD, BAD, THINGS = ["lovely", "great", "😍"], ["awful", "boring", "🤮"], ["song", "cat", "film"]
PROBES = [f"what a {word} song" for word in GOOD + BAD]
QUICK = {"epochs": 4, "batch_size": 32, "learning_rate": 0.01}


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    """Tiny models gain nothing from more, and sums must not change order between processes."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Synthetic videos, each with its own share of good comments. Some have no variance."""
    folder, random = tmp_path_factory.mktemp("videos"), np.random.default_rng(0)
    rows = pd.DataFrame({"video": np.arange(60).repeat(5)})
    rows["valence"] = np.where(random.random(300) < rows.video / 59, 9.0, 1.0)
    rows["text"] = [
        f"what a {random.choice(GOOD if each > 5 else BAD)} {random.choice(THINGS)}"
        for each in rows.valence
    ]
    rows[["video", "text"]].to_csv(folder / "comments.csv", index=False)
    videos = rows.groupby("video").valence
    pd.DataFrame({"valence": videos.mean(), "valence_std": videos.std(ddof=0)}).to_csv(
        folder / "ratings.csv"
    )
    return folder / "comments.csv", folder / "ratings.csv"


@pytest.fixture(scope="module")
def model(files):
    comments.train(*files, files[0].parent / "model", **QUICK)
    return files[0].parent / "model"


def separates(folder):
    scores = load_affect_model(folder).score(PROBES)[:, 0]
    return scores[:3].min() > 5 > scores[3:].max()


def weights(folder):
    return {name: each.tolist() for name, each in load_affect_model(folder).state_dict().items()}


@pytest.mark.parametrize("encoder", ["gru", "bigru"])
@pytest.mark.parametrize("objective", ["vae", "c-vae", "cgm-vae"])
def test_the_papers_objectives_alone_find_each_comments_valence(
    files, tmp_path, objective, encoder
):
    comments.train(*files, tmp_path, objective=objective, encoder=encoder, consensus=0, **QUICK)
    assert separates(tmp_path)


def test_the_defaults_learn_and_validate_on_other_videos(model):
    summary = json.loads((model / "training.json").read_text())
    learned, checked = set(summary["training_videos"]), set(summary["validation_videos"])
    assert (len(learned), len(checked), len(learned | checked)) == (54, 6, 60)
    assert (
        summary["validation"]["valence"]["mae"]
        < summary["validation"]["valence"]["constant_mae"] / 2
    )
    assert summary["epochs"][-1]["reconstruction"] < summary["epochs"][0]["reconstruction"] * 0.7
    assert separates(model)


def test_a_seed_fixes_the_weights_even_in_threads(files, model, tmp_path):
    with ThreadPoolExecutor() as threads:
        list(
            threads.map(
                lambda seed: comments.train(*files, tmp_path / str(seed), seed=seed, **QUICK),
                [0, 1],
            )
        )
    assert weights(tmp_path / "0") == weights(model) != weights(tmp_path / "1")


def test_a_killed_run_resumes_to_the_same_weights(files, model, tmp_path, run):
    words = ["comments", "train", *files, "-o", tmp_path, "--epochs", 4, "--batch-size", 32]
    words += ["--learning-rate", 0.01]
    script = """
import os, signal, torch
from peakfinder.cli import main
from peakfinder.comments.affect.fitting import TrainingRun
torch.set_num_threads(1)
epoch = TrainingRun.epoch
kill = lambda: os.kill(os.getpid(), signal.SIGTERM)
TrainingRun.epoch = lambda run: epoch(run) if len(run.history) < 2 else kill()
main()
"""
    killed = subprocess.run([sys.executable, "-c", script, *map(str, words)], capture_output=True)
    assert abs(killed.returncode) == signal.SIGTERM
    with pytest.raises(InputError, match="interrupted"):
        load_affect_model(tmp_path)
    assert "Resuming" not in run(*words, "--seed", 5).stderr
    told = run(*words).stderr
    assert "Resuming after epoch 2 of 4" in told and "Epoch 1 " not in told
    assert weights(tmp_path) == weights(model)
    assert sorted(each.name for each in tmp_path.iterdir()) == [
        "model.safetensors",
        "training.json",
    ]


def test_glove_vectors_stay_fixed(files, tmp_path):
    vectors = {
        word: [1 if word in GOOD else -1, i / 8, 0.5]
        for i, word in enumerate(GOOD + BAD + ["zebra"])
    }
    glove = tmp_path / "glove.txt"
    glove.write_text(
        "".join(f"{word} {' '.join(map(str, each))}\n" for word, each in vectors.items()),
        encoding="utf-8",
    )
    comments.train(*files, tmp_path, glove=glove, **QUICK)
    trained = load_affect_model(tmp_path)
    table = trained.encoder.words.weight[RESERVED:].tolist()
    assert dict(zip(trained.layout.vocabulary, table, strict=True)) == {
        word: vectors[word] for word in GOOD + BAD
    }
    assert separates(tmp_path)
    with pytest.raises(InputError, match=r"line 1: expected a word and a whole vector"):
        comments.train(*files, tmp_path, glove=files[1])


def test_the_papers_settings():
    assert [choose_options({"epochs": n}, paper=True).anneal_epoch for n in (10, 50, 80)] == [
        3,
        15,
        15,
    ]
    paper = choose_options({}, paper=True)
    assert (paper.anneal_epoch, paper.samples, paper.batch_size, paper.consensus, paper.epochs) == (
        15,
        200,
        128,
        0,
        50,
    )


def test_ratings_without_any_variance_just_work(tmp_path):
    (tmp_path / "c.csv").write_text("video,text\na,so good\nb,so bad\n")
    (tmp_path / "r.csv").write_text("video,fun,fun_std,fear,fear_std\na,1,0,3,0\nb,2,0,3,0\n")
    comments.train(tmp_path / "c.csv", tmp_path / "r.csv", tmp_path, objective="cgm-vae", epochs=2)
    scores = comments.score(tmp_path / "c.csv", model=tmp_path)
    assert scores.fear.tolist() == pytest.approx([3, 3]) and scores.fun.between(0, 3).all()


def test_a_named_split_keeps_test_videos_out(files, tmp_path):
    ratings = pd.read_csv(files[1]).assign(mode=["train"] * 40 + ["valid"] * 10 + ["test"] * 10)
    ratings.to_csv(tmp_path / "r.csv", index=False)
    summary = comments.train(files[0], tmp_path / "r.csv", tmp_path, epochs=1)
    assert summary["training_videos"] + summary["validation_videos"] == list(map(str, range(50)))


@pytest.mark.parametrize(
    ("ratings", "more", "message"),
    [
        ("video,v,v_std\nother,1,1\n", [], "none of these videos has comments.*'other'.*'0'"),
        ("video,v\n0,1\n", [], "v_std is missing"),
        ("video,v,v_std\n0,1,1\n", ["--epochs", 0], "--epochs is 0"),
        ("video,v,v_std\n0,1,1\n", ["--device", "abacus"], "no such device"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(
    files, tmp_path, run, ratings, more, message
):
    (tmp_path / "r.csv").write_text(ratings)
    result = run("comments", "train", files[0], tmp_path / "r.csv", "-o", tmp_path / "m", *more)
    assert result.exit_code == 1 and re.search(message, result.stderr)
    assert not (tmp_path / "m").exists()


def test_score_keeps_one_row_per_comment_in_order(model, tmp_path, run):
    rows = [
        ("b", PROBES[0]),
        ("a", ""),
        ("b", "awful " * 20_000 + "!"),
        ("a", "\u200d"),
        ("b", "你好"),
    ]
    with (tmp_path / "c.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("video", "text"), *rows])
    printed = run("comments", "score", tmp_path / "c.csv", "--model", model).stdout
    table = pd.read_csv(io.StringIO(printed), keep_default_na=False)
    assert list(table) == ["video", "text", "valence"]
    assert list(zip(table.video, table.text, strict=True)) == rows
    assert np.isfinite(table.valence).all()
    assert table.valence[0] == pytest.approx(
        load_affect_model(model).score(PROBES[:1])[0, 0], abs=1e-4
    )
    videos = comments.score(tmp_path / "c.csv", model=model, by="video", plot=tmp_path / "p.svg")
    expected = table.groupby("video", sort=False).valence
    assert (videos.video.tolist(), videos.comments.tolist()) == (["b", "a"], [3, 2])
    np.testing.assert_allclose(videos.valence, expected.mean(), atol=1e-4)
    np.testing.assert_allclose(videos.valence_std, expected.std(ddof=0), atol=1e-4)
    assert ">valence<" in (tmp_path / "p.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-100], "damaged"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "damaged.*checksum"),
        (lambda data: data.replace(b"lovely", b"lonely"), "damaged.*checksum"),
        (lambda data: data.replace(b'"version":"2"', b'"version":"9"'), "version 9"),
        (lambda data: b"\x80\x04 a pickle", "damaged"),
    ],
)
def test_a_damaged_model_is_named(files, model, tmp_path, damage, message):
    (tmp_path / "model.safetensors").write_bytes(damage((model / "model.safetensors").read_bytes()))
    with pytest.raises(InputError, match=f"model.safetensors.*{message}"):
        comments.score(files[0], model=tmp_path)


def test_a_description_that_claims_huge_layers_is_refused(model, tmp_path):
    description, tensors = storage.read_tensors(model / "model.safetensors")
    storage.write_tensors(
        tmp_path / "model.safetensors", description | {"word_width": 10**10}, tensors
    )
    with pytest.raises(InputError, match="do not fit"):
        load_affect_model(tmp_path)


def test_without_the_extra_both_commands_name_it(files, run, monkeypatch, tmp_path):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    for words in (["score", files[0]], ["train", *files, "-o", tmp_path]):
        assert 'pip install ".[comments]"' in run("comments", *words).stderr


def test_tokens_and_spelled_emoji():
    assert tokens("I DON’T 𝐥𝐨𝐯𝐞 it sooooo👍🏽!!!!") == [
        "i",
        "do",
        "n't",
        "love",
        "it",
        "soo",
        "👍",
        "!",
        "!",
    ]
    assert spelled("dead💀💀❤️") == "dead skull heavy black heart"


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    """A BERT with random weights, which knows the synthetic words."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *spelled(" ".join(GOOD + BAD + THINGS)).split(),
    ]
    vocabulary = {word: i for i, word in enumerate(dict.fromkeys(words))}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)

    def save(seed):
        torch.manual_seed(seed)
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
        sizes["initializer_range"] = 0.1  # so that its layers differ
        BertModel(
            BertConfig(vocab_size=len(vocabulary), num_hidden_layers=6, **sizes)
        ).save_pretrained(folder)
        return folder

    return save


def test_sentence_vectors_agree_with_a_plain_padded_pass(tiny_encoder):
    from transformers import AutoModel, AutoTokenizer

    folder, texts = tiny_encoder(0), ["awful cat film", "", "great", "awful cat film", "song"]
    padded = AutoTokenizer.from_pretrained(folder)(texts, padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**padded, output_hidden_states=True).hidden_states
    mask = padded.attention_mask[..., None]
    expected = (torch.cat([states[3], states[5]], dim=2) * mask).sum(1) / mask.sum(1)
    found = SentenceEncoder(str(folder), torch.device("cpu"))(texts)[:, :64]
    torch.testing.assert_close(found, expected, atol=0.05, rtol=0)


def test_a_pretrained_encoder_learns_and_a_swapped_one_is_noticed(files, tmp_path, tiny_encoder):
    comments.train(*files, tmp_path, encoder="pretrained", pretrained=tiny_encoder(0), **QUICK)
    assert separates(tmp_path)
    tiny_encoder(1)
    with pytest.raises(InputError, match="not the one that this model was trained on"):
        load_affect_model(tmp_path)
