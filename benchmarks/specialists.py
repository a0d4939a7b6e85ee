"""Beside libraries made for one kind of data: scanpy and scranpy on single cells, and faiss on vectors and pixels."""

import os
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from measure import duration, header, interleaved, row
from scipy import sparse
from workloads import WORKLOADS, exact_eigenvalues, for_peer, simulate, worst_error

import eigenlens as el


def by_eigenlens(values: Any, count: int) -> Any:
    """With the scores for sparse data, since its peers cannot leave them out."""
    estimator = el.PCA(count)
    (estimator.fit_transform if sparse.issparse(values) else estimator.fit)(values)
    return estimator.explained_variance_


def by_scanpy(values: Any, count: int) -> Any:
    import scanpy

    return scanpy.pp.pca(sparse.csr_matrix(values), count, return_info=True)[-1]


def by_scranpy(values: Any, count: int) -> Any:
    import scranpy

    return scranpy.run_pca(values.T, number=count, num_threads=os.cpu_count())["variance_explained"]


def by_faiss(values: Any, count: int) -> Any:
    import faiss

    rows, columns = values.shape
    matrix = faiss.PCAMatrix(columns, count)
    matrix.train(np.ascontiguousarray(values, np.float32))
    return faiss.vector_to_array(matrix.eigenvalues) / (rows - 1)  # it gives sums of squares


PEERS = {
    "cells-tall": (by_scanpy, by_scranpy),
    "cells-square": (by_scanpy, by_scranpy),
    "embeddings": (by_faiss,),
    "embeddings-384": (by_faiss,),
    "embeddings-1536": (by_faiss,),
    "pixels": (by_faiss,),
    "images": (by_faiss,),
}


def _library(peer: Any) -> str:
    return peer.__name__.removeprefix("by_")


def run() -> None:
    header("Workload", "Peer", "eigenlens", "Their time", "Ratio", "Our error", "Their error")
    for name, peers in PEERS.items():
        if absent := [peer for peer in map(_library, peers) if not find_spec(peer)]:
            row(name, f"{' and '.join(absent)}: not installed", *[""] * 5)
            continue
        values, count = simulate(WORKLOADS[name]), WORKLOADS[name].count
        rivals = [partial(fit, for_peer(WORKLOADS[name], values), count) for fit in peers]
        (us, *them), (ours, *theirs) = interleaved([partial(by_eigenlens, values, count), *rivals])
        exact = exact_eigenvalues(values, False, count)
        for peer, seconds, found in zip(peers, them, theirs, strict=True):
            times = duration(us), duration(seconds), f"{seconds / us:.2f}x"
            row(name, _library(peer), *times, worst_error(ours, exact), worst_error(found, exact))
