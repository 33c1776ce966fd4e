"""Table 6 of Jochems et al. (2010), Naive Bayes by SEMAINE's character, beside the paper's figures.

    python -m recipes.jochems.table6 ROOT

The paper does not say which features its table is for, so all three sets are shown.
"""

from pathlib import Path

import click

import peakfinder
from peakfinder.evaluation.experiments import PAPER_FEATURES
from recipes.jochems import command

PAPER = {"Obadiah": 0.33, "Prudence": 0.22, "Poppy": 0.33, "Spike": 0.20}  # P@3, which equals R@3


@click.command(cls=command.Recipe, help=__doc__)
@command.root
@command.lexicon
def main(root: Path | None, lexicon: str) -> None:
    found = peakfinder.evaluate("semaine", root, ranker="naive-bayes", lexicon=lexicon)
    rows = [["character", "sessions", *PAPER_FEATURES, "paper"]]
    for name, theirs in PAPER.items():
        ours = [found["naive-bayes", each].groups["character"].get(name) for each in PAPER_FEATURES]
        cells = (f"{each['precision']:.2f}" if each else "" for each in ours)
        rows.append([name, str(ours[0]["episodes"] if ours[0] else 0), *cells, f"{theirs:.2f}"])
    command.show(f"Table 6. Lexicon: {lexicon}.", found, rows)


if __name__ == "__main__":
    main()
