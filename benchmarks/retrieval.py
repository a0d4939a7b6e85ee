"""What each way of reducing real sentence embeddings keeps. It needs sentence-transformers, and downloads a model."""

import ast
import importlib.util
import re
from pathlib import Path

import numpy as np
from measure import header, row
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score

import eigenlens as el

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TOPICS = ("numpy", "scipy", "sklearn", "pandas", "matplotlib")
SENTENCES_A_TOPIC, QUERIES, NEIGHBOURS = 2000, 1000, 10
COUNTS = (64, 128, 256)
WAYS = {
    "`--no-center --no-scale`": {"center": False, "scale": False},
    "`--no-scale`": {"scale": False},
    "Standardised, the default": {},
    "`--no-scale --whiten`": {"scale": False, "whiten": True},
}


def sentences_of(package: str) -> list[str]:
    """The distinct first sentences of its docstrings."""
    found = set()
    for path in Path(importlib.util.find_spec(package).origin).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and (text := ast.get_docstring(node)):
                found.add(re.sub(r"\s+", " ", text.split("\n\n")[0]))
    return sorted(sentence for sentence in found if 5 <= len(sentence.split()) <= 40)


def embedded() -> tuple[np.ndarray, np.ndarray]:
    """Embeddings in random order, and the topic of each."""
    from sentence_transformers import SentenceTransformer

    rng = np.random.default_rng(0)
    texts = [rng.permutation(sentences_of(package))[:SENTENCES_A_TOPIC] for package in TOPICS]
    topics = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    order = rng.permutation(len(topics))
    return SentenceTransformer(MODEL).encode(np.concatenate(texts)[order].tolist()), topics[order]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def nearest(queries: np.ndarray, corpus: np.ndarray) -> np.ndarray:
    return np.argpartition(-unit(queries) @ unit(corpus).T, NEIGHBOURS)[:, :NEIGHBOURS]


def report(vectors: np.ndarray, topics: np.ndarray) -> None:
    queries, corpus = vectors[:QUERIES], vectors[QUERIES:]
    true = nearest(queries, corpus)
    print(f"\n{len(corpus):,} sentences fitted, {len(queries):,} held out, {vectors.shape[1]} dimensions")
    header("Fit", *(f"Recall@10, k={count}" for count in COUNTS), "Classifying, k=64", "Clustering, k=64")
    for name, options in WAYS.items():
        model = el.fit(corpus, max(COUNTS), **options)
        new, old = model.transform(queries), model.scores
        found = (nearest(new[:, :count], old[:, :count]) for count in COUNTS)
        recalls = [(true[:, :, None] == each[:, None, :]).any(axis=2).mean() for each in found]
        new, old = new[:, : COUNTS[0]], old[:, : COUNTS[0]]
        accuracy = LogisticRegression(C=100, max_iter=2000).fit(old, topics[QUERIES:]).score(new, topics[:QUERIES])
        clusters = KMeans(len(TOPICS), n_init=10, random_state=0).fit_predict(old)
        agreement = normalized_mutual_info_score(topics[QUERIES:], clusters)
        row(name, *(f"{figure:.2f}" for figure in (*recalls, accuracy, agreement)))


def run() -> None:
    report(*embedded())
