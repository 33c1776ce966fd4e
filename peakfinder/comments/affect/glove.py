"""Word vectors in GloVe's text format: a word and its numbers on each line."""

from collections.abc import Collection

import numpy as np

from peakfinder.errors import mistake
from peakfinder.io.files import PathLike, existing_file

_LONGEST_LINE = 2**16  # bytes
_ADVICE = "Give one of GloVe's unpacked text files, such as glove.6B.100d.txt."


def read_glove(path: PathLike, words: Collection[str]) -> dict[str, np.ndarray]:
    """The vectors of those `words` that the file has. It may be gigabytes, so it is streamed."""
    wanted = {word.encode(): word for word in words}
    vectors, width = {}, 0
    with existing_file(path).open("rb") as file:
        for line, row in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            word, _, rest = row.removeprefix(b"\xef\xbb\xbf").partition(b" ")
            if line == 1 and rest.strip().isdigit() and word.isdigit():
                continue  # word2vec and fastText start with the table's size
            if width and word not in wanted:
                continue
            numbers = rest.split()
            width = width or len(numbers)
            if len(numbers) > width:
                continue  # an entry with spaces, such as ". . ."
            try:
                vector = np.array(numbers, np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if not 0 < len(vector) == width or not np.isfinite(vector).all():
                raise mistake(path, line, f"expected a word and a whole vector. {_ADVICE}")
            if word in wanted:
                vectors[wanted[word]] = vector
    if not vectors:
        raise mistake(path, None, f"has none of the comments' words. {_ADVICE}")
    return vectors
