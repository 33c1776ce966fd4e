"""Word vectors for the lexicon recipe. Each word is embedded once, and kept in a work folder."""

from pathlib import Path

import numpy as np

from peakfinder.io.output import replacing

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TRANSLATING = "sentence-transformers/LaBSE"
ENGLISH = "sentence-transformers/all-mpnet-base-v2"
_BATCH = 256


def _encode(words: list[str], encoder: str) -> np.ndarray:
    import torch
    from transformers import AutoModel, AutoTokenizer

    # bfloat16 is quicker only where the processor has it.
    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    model = AutoModel.from_pretrained(encoder, dtype=dtype).eval()
    tokens = AutoTokenizer.from_pretrained(encoder)(words).input_ids
    lengths = np.array([len(each) for each in tokens])
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):  # batches of one length need no padding
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, len(rows) // _BATCH + 1):
                states = model(torch.tensor([tokens[row] for row in batch])).last_hidden_state
                vectors[batch] = states.float().mean(1).numpy()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def embed(words: list[str], encoder: str, work: Path) -> np.ndarray:
    """A unit vector for each word."""
    path = work / f"{encoder.split('/')[-1]}.npz"
    known: dict[str, np.ndarray] = {}
    if path.exists():
        with np.load(path) as kept:
            known = dict(zip(kept["words"].tolist(), kept["vectors"], strict=True))
    if new := [word for word in dict.fromkeys(words) if word not in known]:
        print(f"Embedding {len(new):,} words with {encoder}", flush=True)
        known.update(zip(new, _encode(new, encoder).astype(np.float16), strict=True))
        work.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            np.savez(draft, words=list(known), vectors=np.array(list(known.values())))
    return np.array([known[word] for word in words], np.float32)
