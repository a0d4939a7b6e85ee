"""On a CUDA device, beside PyTorch's own methods and scikit-learn's array-API path. Needs PyTorch."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("SCIPY_ARRAY_API", "1")  # must be set before SciPy is imported

import numpy as np
from measure import duration, header, interleaved, row

import eigenlens as el

KEPT = 50


def run(device: str = "cuda", shapes: tuple[tuple[int, int], ...] = ((10_000_000, 256), (20_000, 20_000))) -> None:
    import sklearn
    import torch
    from sklearn.decomposition import PCA

    if device == "cuda" and not torch.cuda.is_available():
        raise SystemExit("The GPU benchmark needs a CUDA device.")
    print(torch.cuda.get_device_name() if device == "cuda" else device)
    header("Workload", "Method", "Time", "Eigenvalue error")
    for rows, columns in shapes:
        torch.manual_seed(0)
        turn = torch.linalg.qr(torch.randn(columns, columns, device=device))[0]
        values = (
            torch.randn(rows, columns, device=device) @ (turn * torch.arange(1, columns + 1, device=device) ** -0.5).T
            + 3
        )
        mean = sum(part.sum(0, dtype=torch.float64) for part in values.split(100_000)) / rows
        scatter = sum((part - mean).T @ (part - mean) for part in values.split(100_000))
        exact = torch.linalg.eigvalsh(scatter).flip(0)[:KEPT].cpu().numpy() / (rows - 1)

        def with_sklearn(values: Any = values) -> Any:
            with sklearn.config_context(array_api_dispatch=True):
                return PCA(KEPT, power_iteration_normalizer="QR", random_state=0).fit(values).explained_variance_.cpu()

        methods: dict[str, Callable[..., Any]] = {
            "eigenlens": lambda x=values: el.PCA(KEPT).fit(x).explained_variance_,
            "torch.pca_lowrank": lambda x=values: (torch.pca_lowrank(x, KEPT)[1] ** 2).cpu() / (len(x) - 1),
            "torch.linalg.svd": lambda x=values: (
                (torch.linalg.svd(x - x.mean(0), full_matrices=False)[1][:KEPT] ** 2).cpu() / (len(x) - 1)
            ),
            "scikit-learn": with_sklearn,
        }
        for name, method in methods.items():
            try:
                (seconds,), (found,) = interleaved([method], 2)
                row(
                    f"{rows:,} x {columns:,}",
                    name,
                    duration(seconds),
                    f"{np.abs(np.asarray(found) / exact - 1).max():.0e}",
                )
            except RuntimeError as error:
                row(f"{rows:,} x {columns:,}", name, "failed", str(error).splitlines()[0][:60])
