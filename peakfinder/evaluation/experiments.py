"""`evaluate` and `train`: each command as one function."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from peakfinder.core import Episode
from peakfinder.core.peaks import check_k
from peakfinder.errors import InputError
from peakfinder.evaluation import baselines
from peakfinder.evaluation.corpora import CORPORA, open_corpus
from peakfinder.evaluation.corpora.entries import Entry
from peakfinder.evaluation.examples import Example, in_threads, measure_episodes, measured_columns
from peakfinder.evaluation.folds import (
    EstimatorRanker,
    Fold,
    Picks,
    fitted,
    grouped,
    held_out,
    leave_one_out,
)
from peakfinder.evaluation.results import Evaluation, score_picks
from peakfinder.features.table import FEATURE_SETS
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import check_outputs, check_suffix, write_text
from peakfinder.lexicon.choice import load_lexicon
from peakfinder.ranking import RANKERS
from peakfinder.ranking.model import Model, chosen_model, ranker_class, shipped_model
from peakfinder.settings import Settings, SettingsKeywords, takes_settings

CorpusChoice = str | Iterable[Episode]  # the name of a corpus, or episodes with their truth

PAPER_RANKERS = ("naive-bayes", "tree")
PAPER_FEATURES = ("acoustic", "lexical", "both")
OWN_RANKER, OWN_FEATURES = "additive", "cues"
_BASELINES = ("chance", "loudest", "position")


@takes_settings
def evaluate(
    corpus: CorpusChoice,
    root: PathLike | None = None,
    *,
    ranker: Any = None,
    features: str | Sequence[str] | None = None,
    model: PathLike | Model | None = None,
    k: int = 3,
    folds: str | None = None,
    by: str | None = None,
    train_corpus: CorpusChoice | None = None,
    train_root: PathLike | None = None,
    agreement: int | None = None,
    shuffle_labels: bool = False,
    output: PathLike | None = None,
    **settings: Unpack[SettingsKeywords],
) -> Evaluation:
    """Precision and recall at `k` of rankers on a corpus, beside three baselines.

    `ranker` is a name, "shipped", a scikit-learn estimator, or a list of them; by default, the
    paper's two and our own. `model` is a file from `train`, which is scored as it is. Rankers are
    trained with each episode left out in turn, or each value of the group `folds`, or once on
    `train_corpus`. `output` is .json, or .md or .txt for the table, which is broken down `by` a
    group. The other keywords are the fields of `Settings`.

    >>> evaluate("emodb", "data/emodb", ranker=LogisticRegression(), features="acoustic").to_frame()
    """
    check_k(k)
    check_outputs({"evaluation": output}, [model, root, settings.get("lexicon")])
    if output is not None:
        check_suffix(output, "the results", [".json", ".md", ".txt"])
    notes = Notes()
    default = [] if model else [*PAPER_RANKERS, OWN_RANKER]
    rankers = _as_list(ranker) or default
    models = {"shipped": shipped_model()} if "shipped" in rankers else {}
    if model is not None:
        models["model"] = chosen_model(model)
    conditions = [
        (_ranker_name(each), _unfitted_ranker(each), name)
        for each in rankers
        if each not in ("shipped", *_BASELINES)
        for name in _feature_sets(each, features, asked=bool(_as_list(ranker)))
    ]
    chosen = Settings(**settings)
    if trained_model := models.get("model") or models.get("shipped"):
        chosen = trained_model.settings(settings)
        trained_model.check_lexicon(settings.get("lexicon"), notes)
        if len(models) > 1 and trained_model.settings({}) != Settings():
            notes.add("The shipped model is scored with the window, hop and lexicon of --model.")
    needed = {name for *_, name in conditions}
    entries = _entries(corpus, root, agreement, notes)
    train_corpus = train_corpus or (corpus if train_root else None)
    training = train_corpus and _entries(train_corpus, train_root, None, notes)

    examples, left_out = measure_episodes(entries, chosen, needed, notes, models, k)
    if shuffle_labels:
        rng = np.random.default_rng(0)
        examples = [each.shuffled(rng) for each in examples]
    _require_truth(examples)
    grouped(examples, by or "episode", "--by")
    if training:
        split = [Fold(measure_episodes(training, chosen, needed, notes)[0], examples)]
        _require_truth(split[0].train)
        _require_disjoint(split[0])
        method = f"trained on {_corpus_title(train_corpus)}"
    else:
        folds = folds or (CORPORA[corpus].folds if isinstance(corpus, str) else "episode")
        split, method = leave_one_out(examples, folds), f"one {folds} left out at a time"
    if conditions and not split[0].train:
        raise InputError(
            f"Training needs more than one {folds}, so that each can be left out. Add recordings, "
            "choose other --folds, or score the shipped model with --ranker shipped."
        )

    columns = _usable_columns(split[0].train if training else examples, needed, notes)
    trained: list[tuple[str, str, Callable[[Fold], Picks]]] = [
        (name, each, partial(held_out, estimator, each, columns[each], k=k))
        for name, estimator, each in conditions
    ]
    if split[0].train:
        trained.append(("position", "none", partial(baselines.position, k=k)))
    jobs = [partial(job, fold) for fold in split for *_, job in trained]
    picked = in_threads("Training", jobs)
    rows = [
        (name, each.features, {example: example.found[name] for example in examples})
        for name, each in models.items()
    ]
    for index, (name, each, _) in enumerate(trained):
        picks = {
            key: peaks for fold in picked[index :: len(trained)] for key, peaks in fold.items()
        }
        rows.append((name, each, picks))
    rows.append(("loudest", "acoustic", baselines.loudest(examples, k)))
    rows.append(("chance", "none", baselines.chance(examples, k)))

    # Our cues draw on the voice and on the words, so they are listed as "both".
    results = [
        score_picks(name, "both" if each == OWN_FEATURES else each, picks, examples, k)
        for name, each, picks in rows
    ]
    method = (method if conditions else "no ranker trained") + ", labels shuffled" * shuffle_labels
    evaluation = Evaluation(
        _corpus_title(corpus), method, k, chosen.window, chosen.hop, left_out, results, tuple(notes)
    )
    if output is not None:
        as_json = Path(output).suffix.lower() == ".json"
        write_text(output, evaluation.to_json() if as_json else evaluation.table(by))
    return evaluation


@takes_settings
def train(
    corpus: CorpusChoice,
    root: PathLike | None = None,
    *,
    output: PathLike | None = None,
    ranker: Any = OWN_RANKER,
    features: str | None = None,
    agreement: int | None = None,
    **settings: Unpack[SettingsKeywords],
) -> Model:
    """Fit a ranker to a whole corpus, for `find(model=...)` and `evaluate(model=...)`.

    `ranker` is "additive", "naive-bayes", "tree" or a scikit-learn estimator. Only the first
    three can be saved to `output`, since loading a model file runs no code.

    >>> find("interview.ogg", "interview.srt", model=train("manifest", "labelled"))
    """
    check_outputs({"model": output}, [root, settings.get("lexicon")])
    estimator, name = _unfitted_ranker(ranker), _feature_sets(ranker, features, asked=True)[-1]
    if output is not None and isinstance(estimator, EstimatorRanker):
        raise InputError(
            f"{output}: only {', '.join(RANKERS)} can be saved, since a model file holds no code. "
            "Pass the model that train() returns to find()."
        )
    if output is not None and Path(output).suffix.lower() in (".csv", ".tsv"):
        raise InputError(f"{output}: a model is not a table. Name it model.json, say.")
    chosen, notes = Settings(**settings), Notes()
    examples, _ = measure_episodes(_entries(corpus, root, agreement, notes), chosen, {name}, notes)
    _require_truth(examples)
    columns = _usable_columns(examples, {name}, notes)[name]
    if not columns:
        raise InputError(f"No {name} feature can be measured here. Choose other --features.")
    about = {
        "corpus": _corpus_title(corpus),
        "episodes": len(examples),
        "true_peaks": sum(len(each.truth) for each in examples),
        "lexicon": chosen.lexicon and Path(chosen.lexicon).name,
        "lexicon_fingerprint": chosen.lexicon and load_lexicon(chosen.lexicon).fingerprint(),
    }
    estimator = fitted(estimator, name, columns, examples)
    model = Model(estimator, name, columns, chosen.window, chosen.hop, about)
    if output is not None:
        model.save(output)
    return model


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _corpus_title(corpus: CorpusChoice | None) -> str:
    name = corpus if isinstance(corpus, str) else "episodes"
    return "emodb (spliced)" if name == "emodb" else name


def _entries(
    corpus: CorpusChoice, root: PathLike | None, agreement: int | None, notes: Notes
) -> list[Entry]:
    if isinstance(corpus, str):
        return open_corpus(corpus, root, agreement=agreement, notes=notes)
    return [Entry(each.id, partial(lambda episode, _: episode, each)) for each in corpus]


def _ranker_name(ranker: Any) -> str:
    return ranker if isinstance(ranker, str) else getattr(ranker, "name", type(ranker).__name__)


def _unfitted_ranker(ranker: Any) -> Any:
    """An unfitted ranker, from its name or from an estimator."""
    if isinstance(ranker, str) and ranker in RANKERS:
        return ranker_class(ranker)()
    if not hasattr(ranker, "fit"):
        raise InputError(
            f"The ranker {ranker!r} is none of {', '.join(RANKERS)}, nor an estimator."
        )
    return ranker if getattr(ranker, "name", None) in RANKERS else EstimatorRanker(ranker)


def _feature_sets(ranker: Any, features: str | Sequence[str] | None, asked: bool) -> list[str]:
    """The sets that a ranker is tried on. Ours has its own cues, which count as "both"."""
    names = _as_list(features) or list(PAPER_FEATURES)
    if unknown := [name for name in names if name not in FEATURE_SETS]:
        raise InputError(f"--features {unknown[0]!r} is none of {', '.join(FEATURE_SETS)}.")
    if _ranker_name(ranker) != OWN_RANKER:
        return names
    if {"both", OWN_FEATURES} & set(names):
        return [OWN_FEATURES]
    if asked:
        raise InputError(
            f"--features {names[0]} is for --ranker {' or '.join(PAPER_RANKERS)}. "
            f"The ranker {OWN_RANKER} always uses its own cues, of the voice and the words."
        )
    return []


def _usable_columns(
    examples: Sequence[Example], features: set[str], notes: Notes
) -> dict[str, tuple[str, ...]]:
    """Each set's columns, less the paper's that are wholly empty. Our ranker keeps all its cues."""
    columns = {
        name: FEATURE_SETS[name] if name == OWN_FEATURES else measured_columns(examples, name)
        for name in sorted(features)
    }
    empty = [each for name in columns for each in FEATURE_SETS[name] if each not in columns[name]]
    if empty:
        names = ", ".join(dict.fromkeys(empty))
        notes.add(f"dropped, since they are empty in every episode: {names}.")
    return columns


def _require_disjoint(fold: Fold) -> None:
    seen = {each.content for each in fold.train}
    if twice := next((each for each in fold.test if each.content in seen), None):
        raise InputError(
            f"episode {twice.id} is in the training corpus too, so its score would mean nothing. "
            "Remove it from one, or drop --train-corpus to cross-validate."
        )


def _require_truth(examples: Sequence[Example]) -> None:
    if not any(each.labels.any() for each in examples):
        raise InputError(
            "No window of any episode hits a true peak. Mark or accept some peaks; where "
            "annotators must agree, --agreement lowers their number. A hit needs a --window of 2 s."
        )
