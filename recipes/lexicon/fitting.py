"""Kernel ridge regression that rates words from the ratings of texts, as bags of words."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from peakfinder.lexicon.spelling import pieces

COMMON_WORDS = 20_000  # the English words that the encoders know well
# Chosen by cross-validation; `build.py --check` prints it.
VALENCE_POWER = 1.4  # flattens faint ratings, which are mostly noise in Eq. 1
TRANSFER_NORMS_SHARE = 0.7  # of valence in other languages that comes from word norms alone
_LANDMARKS = 2500  # words around which the kernel is approximated; set by hand
_TOLERANCE, _MAX_STEPS = 0.01, 300  # of conjugate gradients; the first is relative to the start


def kernel(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The Gaussian kernel between unit vectors."""
    return np.exp(2 * (left @ right.T - 1))


def kernel_features(
    vectors: np.ndarray, candidates: np.ndarray, count: int = _LANDMARKS
) -> np.ndarray:
    """Nyström features, whose dot products approximate the kernel, around some candidate rows."""
    count = min(count, len(candidates))
    landmarks = vectors[np.random.default_rng(0).choice(candidates, count, replace=False)]
    values, axes = np.linalg.eigh(kernel(landmarks, landmarks))
    return kernel(vectors, landmarks) @ (axes / np.sqrt(np.maximum(values, 1e-3)))


def bags(texts: list[str], index: dict[str, int], power: float) -> sparse.csr_array:
    """Each text's word counts over its length to a `power`: with 1, a product takes the mean."""
    rows = [
        [index[word] for token in text.split() for word in pieces(token.lower()) if word in index]
        for text in texts
    ]
    lengths = np.array([len(row) for row in rows])
    weights = np.repeat(np.maximum(lengths, 1.0) ** -power, lengths).astype(np.float32)
    columns = [column for row in rows for column in row]
    return sparse.csr_array((weights, columns, np.r_[0, lengths.cumsum()]), (len(rows), len(index)))


def single_word_bags(rows: np.ndarray, words: int) -> sparse.csr_array:
    """Bags of a single word."""
    return sparse.eye_array(words, dtype=np.float32, format="csr")[rows]


def fit_words(
    samples: sparse.csr_array,
    targets: np.ndarray,
    features: np.ndarray,
    spelling: sparse.csr_array,
    penalty: float,
) -> np.ndarray:
    """Ratings of every word, such that `samples @ ratings` is near `targets`, up to a constant.

    A rating is linear in a word's dense `features` and its sparse `spelling`. Each column of
    `targets` is a problem of its own, in which NaN hides a sample. All are solved at once, by
    conjugate gradients on the dual, since no matrix of samples by samples would fit in memory.
    """
    used = np.unique(samples.indices)
    bag, dense, ngrams = samples[:, used], features[used], spelling[used]
    known = ~np.isnan(targets)

    def centred(columns: np.ndarray) -> np.ndarray:
        columns = np.where(known, columns, 0)
        return (known * (columns - columns.sum(0) / known.sum(0))).astype(np.float32)

    residual = centred(targets)
    dual, direction = np.zeros_like(residual), residual.copy()
    error = first = np.square(residual).sum(0) + 1e-20
    for _ in range(_MAX_STEPS):
        per_word = bag.T @ direction
        fitted = bag @ (dense @ (dense.T @ per_word) + ngrams @ (ngrams.T @ per_word))
        change = centred(fitted) + penalty * direction
        step = error / ((direction * change).sum(0) + 1e-20)
        dual += step * direction
        residual -= step * change
        error, before = np.square(residual).sum(0) + 1e-20, error
        if (error < _TOLERANCE**2 * first).all():
            break
        direction = residual + error / before * direction
    per_word = bag.T @ dual
    return features @ (dense.T @ per_word) + spelling @ (ngrams.T @ per_word)


def kernel_ridge(known: np.ndarray, ratings: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Ratings for `vectors`, from the `ratings` of a few thousand `known` ones."""
    gram_matrix = kernel(known, known) + 0.3 * np.eye(len(known), dtype=np.float32)
    mean = ratings.mean(0)
    return kernel(vectors, known) @ np.linalg.solve(gram_matrix, ratings - mean) + mean


def signed_power(ratings: np.ndarray, power: float) -> np.ndarray:
    return np.sign(ratings) * np.abs(ratings) ** power


def ngram_features(words: list[str]) -> sparse.csr_array:
    """Letter n-grams, through which a word's inflections and compounds share its rating."""
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 6), min_df=1, dtype=np.float32)
    return sparse.csr_array(grams.fit_transform(words))


def non_name_weights(
    labels: np.ndarray, features: np.ndarray, spelling: sparse.csr_array
) -> np.ndarray:
    """From 0 for a name to 1 for any other word, given `labels` of 1, 0 or NaN for some words."""
    rows = np.flatnonzero(~np.isnan(labels))
    fitted = fit_words(
        single_word_bags(rows, len(labels)), labels[rows, None], features, spelling, 0.5
    )[:, 0]
    fitted += np.mean(labels[rows] - fitted[rows])
    return np.clip((np.where(np.isnan(labels), fitted, labels) - 0.4) / 0.2, 0, 1)
