"""Table 4 of Jochems et al. (2010), narrative peaks in VideoCLEF, beside the paper's figures.

    python -m recipes.jochems.table4 ROOT --translations en_nl_translations.json

VideoCLEF is Dutch and Whissell's dictionary English. --translations, a JSON object from English
words to Dutch ones, carries her ratings over. Without it, a corpus that is not English is rated
with peakfinder's lexicon for its language, and the title says so.
"""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import peakfinder
from peakfinder.evaluation.corpora import open_corpus
from peakfinder.evaluation.corpora.entries import loaded
from peakfinder.evaluation.experiments import PAPER_RANKERS
from peakfinder.io.tables.writing import write_table
from peakfinder.io.text import read_json
from peakfinder.lexicon.choice import WHISSELL, load_lexicon
from recipes.jochems import command

PAPER = {  # P@3 and R@3
    ("naive-bayes", "acoustic"): (0.01, 0.09),
    ("naive-bayes", "lexical"): (0.03, 0.18),
    ("naive-bayes", "both"): (0.04, 0.23),
    ("tree", "acoustic"): (0.01, 0.09),
    ("tree", "lexical"): (0.07, 0.41),
    ("tree", "both"): (0.06, 0.36),
    ("chance", "none"): (0.01, 0.09),
}


def write_translated(lexicon: str, translations: Path, path: Path) -> None:
    """Give each Dutch word the mean rating of the English words that translate to it."""
    english, sources = load_lexicon(lexicon), defaultdict(list)
    for word, dutch in read_json(translations).items():
        if word in english.rows and not np.isnan(rating := english.rate(word)).any():
            sources[dutch.lower()].append(rating)
    valence, arousal = np.transpose([np.mean(each, axis=0) for each in sources.values()])
    write_table(
        {"word": np.array([*sources], object), "valence": valence, "arousal": arousal}, path
    )


@click.command(cls=command.Recipe, help=__doc__)
@command.root
@command.lexicon
@click.option("--translations", type=command.FOLDER, metavar="FILE")
@click.option("--agreement", type=int, help="Annotators that a true peak needs.  [default: 3]")
def main(root: Path | None, lexicon: str, translations: Path | None, agreement: int | None) -> None:
    worded = (each.words for each in loaded(open_corpus("videoclef", root)) if each.words)
    language = next((words.language for words in worded), None)
    with TemporaryDirectory() as folder:
        table: Path | str | None = lexicon
        if translations:
            write_translated(lexicon, translations, table := Path(folder, "translated.csv"))
            lexicon += ", translated"
        elif lexicon == WHISSELL and language not in ("en", None):
            table, lexicon = None, f"peakfinder's for {language}, as Whissell's is English"
        found = peakfinder.evaluate(
            "videoclef", root, ranker=PAPER_RANKERS, lexicon=table, agreement=agreement
        )
    rows = [["ranker", "features", "P@3", "paper", "R@3", "paper"]]
    for key, (precision, recall) in PAPER.items():
        figures = found[key].precision, precision, found[key].recall, recall
        rows.append([*key, *(f"{each:.2f}" for each in figures)])
    command.show(f"Table 4. Lexicon: {lexicon}.", found, rows)


if __name__ == "__main__":
    main()
