"""How often the project's ranker finds true peaks that it was not trained on.

    python -m benchmarks.ranker_precision ICSI_FOLDER EMODB_FOLDER SPEECH_FOLDER

The shipped recipe is run five times, each without a fifth of the meetings and two of the actors.
It is tested on those, in episodes spliced afresh, and on passages that no model has seen.
"""

from collections.abc import Iterable

import numpy as np

from peakfinder.evaluation.corpora import emodb
from peakfinder.evaluation.matching import count_hits, window_labels
from peakfinder.ranking.additive import Additive
from peakfinder.ranking.finding import in_speech
from peakfinder.ranking.picking import pick_windows
from recipes.ranker import train as recipe
from recipes.ranker.episodes import acted_episode


def report(name: str, trials: Iterable[tuple[Additive, recipe.Example]]) -> None:
    """One row: precision at 3 or, where an episode has one true peak, how often that is found."""
    shares, best = [], []
    for ranker, example in trials:
        scores = in_speech(ranker.decision_function(example.X), example.X[:, 0])
        grid = example.grid
        rows = pick_windows(scores, grid, 3)
        hits = count_hits(grid.spans(rows), example.truth)
        shares.append(hits / (1 if example.kind == recipe.CALM_WORDS else 3))
        best.append(scores[rows[0]])
    error = np.std(shares, ddof=1) / np.sqrt(len(shares))
    precision = f"{np.mean(shares):.2f} ± {error:.2f}" if example.truth else ""
    flat = np.mean(np.less(best, recipe.FLAT))
    print(f"| {name} | {len(shares)} | {precision} | {np.median(best):.1f} | {flat:.0%} |")


def without(held_out: recipe.Example, meetings: list[recipe.Example]) -> Additive:
    """As `peakfinder evaluate` trains it: on the other meetings and nothing else."""
    rest = [each for each in meetings if each is not held_out]
    labels = [window_labels(each.grid, each.truth) for each in rest]
    return Additive().fit(np.concatenate([each.X for each in rest]), np.concatenate(labels))


def main() -> None:
    folders = recipe.folders(__doc__)
    training = recipe.training_examples(folders)
    print("| test | episodes | P@3 ± standard error | median best score | called flat |")
    print("| --- | --- | --- | --- | --- |")
    for kind in recipe.MEETINGS:
        meetings = [each for each in training if each.kind == kind]
        trials = ((without(each, meetings), each) for each in meetings)
        report(f"{kind}, leave one meeting out", trials)
    folds = range(len(recipe.PAIRS))
    rankers = [recipe.fit([each for each in training if each.fold != fold]) for fold in folds]
    tests = [
        *(each for each in training if each.kind in recipe.MEETINGS),
        *recipe.spliced_examples(folders.emodb, seed=1),
        *recipe.calm_examples(folders.speech, "test"),
    ]
    names = {kind: f"shipped recipe: {kind}" for kind in recipe.MEETINGS}
    names[recipe.CALM_WORDS] = "shipped recipe: model-written passage in a reading (share found)"
    for kind in dict.fromkeys(each.kind for each in tests):
        trials = ((rankers[each.fold], each) for each in tests if each.kind == kind)
        report(names.get(kind, f"shipped recipe: spliced, {kind}"), trials)
    clips = emodb.clips(folders.emodb)
    for kind in ("level-normalised", "disturbed", "two unnamed"):
        calm = [
            (rankers[fold], recipe.Example.of(kind, fold, episode))
            for fold, pair in enumerate(recipe.PAIRS)
            for number in range(4)
            for rng in [np.random.default_rng([fold, number])]
            for episode in [acted_episode(clips, pair[:: (-1) ** number], kind, rng, peaks=0)]
        ]
        report(f"shipped recipe: spliced, {kind}, with no peak", calm)


if __name__ == "__main__":
    main()
