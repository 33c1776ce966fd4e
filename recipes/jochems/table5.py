"""Table 5 of Jochems et al. (2010), intensity peaks in SEMAINE, beside the paper's figures.

python -m recipes.jochems.table5 ROOT
"""

from pathlib import Path

import click

import peakfinder
from peakfinder.evaluation.experiments import PAPER_RANKERS
from recipes.jochems import command

PAPER = {  # P@3, which equals R@3
    ("naive-bayes", "acoustic"): 0.29,
    ("naive-bayes", "lexical"): 0.20,
    ("naive-bayes", "both"): 0.28,
    ("tree", "acoustic"): 0.17,
    ("tree", "lexical"): 0.13,
    ("tree", "both"): 0.17,
    ("chance", "none"): 0.145,
}


@click.command(cls=command.Recipe, help=__doc__)
@command.root
@command.lexicon
def main(root: Path | None, lexicon: str) -> None:
    found = peakfinder.evaluate("semaine", root, ranker=PAPER_RANKERS, lexicon=lexicon)
    rows = [["ranker", "features", "P@3", "95%", "paper"]]
    for key, theirs in PAPER.items():
        interval = "{:.2f} to {:.2f}".format(*found[key].precision_interval)
        rows.append(
            [*key, f"{found[key].precision:.2f}", interval, f"{theirs:#.3g}".removesuffix("0")]
        )
    command.show(f"Table 5. Lexicon: {lexicon}.", found, rows)


if __name__ == "__main__":
    main()
