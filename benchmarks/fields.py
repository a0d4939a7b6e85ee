"""A simulated field of 2,000 months by 100,000 cells, beside eofs and xeofs. Needs `pip install eofs xeofs`."""

import numpy as np
from measure import duration, header, in_fresh_process, megabytes, row

COUNT, SHAPE, RANK = 10, (2000, 250, 400), 40


def field(land):
    """In float32, as fields are saved. `land` is the share of the cells that are masked."""
    import pandas as pd
    import xarray as xr

    rng = np.random.default_rng(0)
    series = (rng.standard_normal((SHAPE[0], RANK)) / np.arange(1, RANK + 1)).astype(np.float32)
    maps, values = rng.standard_normal((RANK, *SHAPE[1:]), np.float32), np.empty(SHAPE, np.float32)
    for month, scores in zip(values, series, strict=True):
        month[:] = 285 + np.tensordot(scores, maps, 1) + rng.standard_normal(SHAPE[1:], np.float32)
    values[:, :, : round(land * SHAPE[2])] = np.nan
    places = {"lat": np.linspace(-80, 80, SHAPE[1]), "lon": np.linspace(0, 360, SHAPE[2], endpoint=False)}
    return xr.DataArray(values, {"time": pd.date_range("1850", periods=SHAPE[0], freq="MS"), **places})


def eigenlens(land):
    import eigenlens as el

    data, fit, patterns = field(land), el.fit, el.patterns

    def job():
        model = fit(data, COUNT)
        _ = patterns(model), model.scores
        return model.variance["share"].to_numpy()

    return job


def xeofs(land):
    from xeofs.single import EOF

    data = field(land)

    def job():
        model = EOF(COUNT, use_coslat=True, random_state=0).fit(data, "time")
        _ = model.components(), model.scores()
        return model.explained_variance_ratio().to_numpy()

    return job


def eofs(land):
    from eofs.xarray import Eof

    data = field(land)

    def job():
        solver = Eof(data, np.sqrt(np.cos(np.deg2rad(data["lat"].to_numpy(), dtype=np.float32)))[:, None])
        _ = solver.eofs(neofs=COUNT), solver.pcs(npcs=COUNT)
        return solver.varianceFraction(COUNT).to_numpy()

    return job


def run():
    header("Masked cells", "Library", "Time", "Memory beyond the field", "Largest difference in a share, from ours")
    for land in (0.0, 0.3):
        ours = None
        for rival in (eigenlens, xeofs, eofs):
            try:
                seconds, before, peak, shares = in_fresh_process(rival, land)
            except EOFError:
                row(f"{land:.0%}", rival.__name__, "its process died", "", "")
                continue
            ours = shares if ours is None else ours
            apart = "" if shares is ours else f"{np.abs(shares / ours - 1).max():.0e}"
            row(f"{land:.0%}", rival.__name__, duration(seconds), megabytes(peak - before), apart)
