"""Prints the tokens and vector that sentence-transformers gives each of a JSON list of texts."""

import json
import sys

from sentence_transformers import SentenceTransformer

model: SentenceTransformer = SentenceTransformer(sys.argv[1], device="cpu")
texts: list[str] = json.load(sys.stdin)
json.dump(
    [
        {
            "tokens": model.tokenizer(text, truncation=True, max_length=model.max_seq_length)["input_ids"],
            "vector": model.encode(text, normalize_embeddings=True).tolist(),
        }
        for text in texts
    ],
    sys.stdout,
)
