"""The model file: a zip of one JSON document and some .npy arrays. docs/model-file.md describes it."""

from __future__ import annotations

import json
import math
import zipfile
import zlib
from collections.abc import Hashable
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.solvers.decomposition import Decomposition, Request
from eigenlens._core.statistics.imputation import Imputer
from eigenlens._core.statistics.limits import ResidualLaw
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._model.companions import Companions, Grouping, companions
from eigenlens._model.recipe import CHANGES, MISSING, Recipe
from eigenlens._model.screening import residual_law, screening_notes
from eigenlens._model.state import State
from eigenlens._output import PathLike, replacing
from eigenlens._text.notes import Note
from eigenlens._text.wording import byte_size, printable

FORMAT_VERSION = 1
_DOCUMENT = "model.json"
_MOST_DOCUMENT_BYTES = 200_000_000
# Members are stored uncompressed. This allows for a file that was zipped again, but not for a bomb.
_MOST_EXPANSION, _FREE_BYTES = 50, 20_000_000
_GROUPING_ARRAYS = ("sizes", "weights", "centroids", "v_test", "eta2")


def save_state(state: State, path: PathLike) -> None:
    with replacing(path, state.paths) as draft, zipfile.ZipFile(draft, "w") as archive:
        document, arrays = _flatten(state)
        # ZipInfo's fixed date makes equal models equal files.
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(document, indent=1, allow_nan=False))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=array.nbytes > 2**30) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array, dtype="<f8"), allow_pickle=False)


def _plain(name: Any) -> Any:
    """A label as JSON can hold it. Others, such as dates and tuples, become the text that they are matched by."""
    name = name.item() if isinstance(name, np.generic) else name
    return (
        name
        if name is None or isinstance(name, str | int) or (isinstance(name, float) and math.isfinite(name))
        else str(name)
    )


def _flatten(state: State) -> tuple[dict[str, Any], dict[str, Array]]:
    fitted, scaling, recipe, found = state.fitted, state.fitted.scaling, state.recipe, companions(state)
    arrays = {
        "eigenvalues": fitted.values,
        "directions": fitted.vectors,
        "mean": scaling.centre,
        "mean_remainder": scaling.remainder,
        "spread": scaling.spread,
    }
    if state.fitted_imputer is not None:
        arrays |= {f"imputer_{name}": array for name, array in vars(state.fitted_imputer).items()}
    for number, grouping in enumerate(found.groups.values()):
        arrays |= {f"groups{number}_{name}": getattr(grouping, name) for name in _GROUPING_ARRAYS}
    if found.correlations:
        arrays["supplementary"] = np.array(list(found.correlations.values()))
    law = residual_law(state, new=True)
    fields = {
        name: [_plain(item) for item in value] if isinstance(value, list | tuple | range) else _plain(value)
        for name, value in vars(recipe).items()
    }
    if isinstance(recipe.columns, range):
        fields["columns"] = fields["positions"] = None
    document = {
        "format": "eigenlens",
        "format_version": FORMAT_VERSION,
        "n_rows": scaling.n_rows,
        "n_columns": len(recipe.columns),
        "n_held": len(fitted.values),
        "n_components": fitted.kept,
        "rank": int(fitted.rank),
        "next_eigenvalue": fitted.following,
        "total_weight": scaling.count,
        "ddof": float(state.request.ddof),
        "centered": state.request.center,
        "scaled": bool(scaling.scaled),
        "whiten": state.whiten,
        "target_share": state.request.share,
        "rounding": scaling.rounding,
        "solver": {"name": fitted.solver, "error_estimate": fitted.error},
        "recipe": fields,
        "imputer_rank": None if state.fitted_imputer is None else state.fitted_imputer.basis.shape[1],
        "residual_law": None if law is None else astuple(law),
        "group_levels": [[_plain(level) for level in grouping.levels] for grouping in found.groups.values()],
        "notes": [{"code": note.code, "message": note.message} for note in state.notes],
        "screening": [{"code": note.code, "message": note.message} for note in screening_notes(state)],
    }
    return document, arrays


def load_state(path: PathLike) -> State:
    file = Path(path).expanduser()
    name = printable(file.name)
    try:
        with file.open("rb") as stream:
            if stream.read(2) != b"PK":
                raise DataError(f"{name} is not an eigenlens model file. `eigenlens fit FILE --save M.pca` writes one.")
            with zipfile.ZipFile(stream) as archive:
                return _rebuild(_document(archive, name, file.stat().st_size), archive)
    except DataError:
        raise
    except FileNotFoundError:
        raise DataError(f"{printable(path)}: no such file.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise DataError(f"{name} is truncated or damaged. Copy or save it again.") from None
    except Exception as error:  # a field of the wrong type can fail in any way
        if isinstance(error, OSError) and error.strerror and error.filename:
            raise DataError(f"Cannot read {printable(path)}: {error.strerror}.") from None
        raise DataError(f"{name} is damaged: {printable(error)[:200]}. Copy or save it again.") from None


def _document(archive: zipfile.ZipFile, name: str, size: int) -> dict[str, Any]:
    claimed = sum(member.file_size for member in archive.infolist())
    if claimed > min(_MOST_EXPANSION * size + _FREE_BYTES, 2 * memory_limit(None)):
        raise DataError(
            f"{name} is {byte_size(size)} but claims to unpack to {byte_size(claimed)}, which is too large. It was not"
            " opened."
        )
    known = _DOCUMENT in archive.namelist() and archive.getinfo(_DOCUMENT).file_size <= _MOST_DOCUMENT_BYTES
    document = json.loads(archive.read(_DOCUMENT)) if known else None
    if not isinstance(document, dict) or document.get("format") != "eigenlens":
        raise DataError(f"{name} is not an eigenlens model file.")
    if document["format_version"] > FORMAT_VERSION:
        raise DataError(
            f"{name} has format version {document['format_version']}, newer than this eigenlens reads"
            f" ({FORMAT_VERSION}). Upgrade eigenlens."
        )
    _require(document["format_version"] == FORMAT_VERSION, "format_version")
    return document


def _require(holds: object, field: str) -> None:
    if not holds:
        raise ValueError(f"{field} is not valid")


def _array(archive: zipfile.ZipFile, name: str, shape: tuple[int, ...], finite: bool = True) -> Array:
    """The header is checked first, since NumPy would allocate whatever it claims."""
    with archive.open(f"{name}.npy") as member:
        _require(np.lib.format.read_magic(member) == (1, 0), name)
        _require(
            np.lib.format.read_array_header_1_0(member) == (shape, False, np.dtype("<f8")),
            f"the shape or size of {name}",
        )
        _require(8 * math.prod(shape) <= archive.getinfo(f"{name}.npy").file_size, f"the size of {name}")
        array = np.frombuffer(member.read(), "<f8").reshape(shape)
    _require(not finite or np.isfinite(array).all(), name)
    return array


def _typed(document: dict[str, Any], field: str, kind: type, least: float = 0) -> Any:
    value = document[field]
    _require(type(value) is kind or (kind is float and type(value) is int), field)
    _require(kind not in (int, float) or least <= value < math.inf, field)
    return value


def _recipe(fields: dict[str, Any], width: int) -> Recipe:
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
    hash(tuple(fields.values()))  # no field holds anything but labels
    if fields["columns"] is None:
        fields["columns"] = fields["positions"] = range(width)
    recipe = Recipe(**fields)
    _require(len(recipe.columns) == width and not isinstance(recipe.columns, str), "columns")
    _require(recipe.changes in (None, *CHANGES) and recipe.missing in MISSING, "recipe")
    _require(
        all(
            isinstance(part, tuple)
            for part in (recipe.groups, recipe.supplementary, recipe.exclude, recipe.missing_values)
        ),
        "recipe",
    )
    _require(all(isinstance(text, str) for text in recipe.missing_values), "missing_values")
    shape, positions = recipe.image_shape, recipe.positions
    _require(
        shape is None
        or (len(shape) in (2, 3) and all(type(n) is int and n > 0 for n in shape) and math.prod(shape) == width),
        "image_shape",
    )
    _require((positions is None) == (recipe.width is None), "positions")
    _require(
        positions is None
        or (len(positions) == width and all(type(at) is int and 0 <= at < (recipe.width or 0) for at in positions)),
        "positions",
    )
    return recipe


def _rebuild(document: dict[str, Any], archive: zipfile.ZipFile) -> State:
    n_rows, width, held, kept, rank = (
        _typed(document, name, int, 1) for name in ("n_rows", "n_columns", "n_held", "n_components", "rank")
    )
    count, ddof, following, rounding = (
        _typed(document, name, float) for name in ("total_weight", "ddof", "next_eigenvalue", "rounding")
    )
    centered, scaled, whiten = (_typed(document, name, bool) for name in ("centered", "scaled", "whiten"))
    _require(max(kept, rank) <= held <= width and count > max(ddof, 1), "n_components")
    centre, remainder, spread = (_array(archive, name, (width,)) for name in ("mean", "mean_remainder", "spread"))
    values, vectors = _array(archive, "eigenvalues", (held,)), _array(archive, "directions", (width, held))
    _require((values >= 0).all() and values[:rank].all() and (spread >= 0).all() and spread.any(), "eigenvalues")
    scaling = Scaling(n_rows, count, count - ddof, centre, remainder, spread, scaled, rounding)
    solver, error = _typed(document["solver"], "name", str), _typed(document["solver"], "error_estimate", float)
    fitted = Decomposition(scaling, values, vectors, kept, rank, following, solver, error)
    recipe = _recipe(document["recipe"], width)

    imputer = None
    if document["imputer_rank"] is not None:
        basis = _array(archive, "imputer_basis", (width, _typed(document, "imputer_rank", int)))
        imputer = Imputer(
            _array(archive, "imputer_centre", (width,)), _array(archive, "imputer_scale", (width,)), basis
        )
    groups: dict[Hashable, Grouping] = {}
    for number, (name, levels) in enumerate(zip(recipe.groups, document["group_levels"], strict=True)):
        shapes = [(len(levels),), (len(levels),), (len(levels), kept), (len(levels), kept), (kept,)]
        parts = (
            _array(archive, f"groups{number}_{part}", shape, False)
            for part, shape in zip(_GROUPING_ARRAYS, shapes, strict=True)
        )
        groups[name] = Grouping(list(levels), *parts)
    passive = _array(archive, "supplementary", (len(recipe.supplementary), kept), False) if recipe.supplementary else ()
    notes, screening = (
        [Note(_typed(note, "code", str), _typed(note, "message", str)) for note in document[part]]
        for part in ("notes", "screening")
    )
    law = document["residual_law"]
    memo = {
        "companions": Companions(groups, dict(zip(recipe.supplementary, passive, strict=True))),
        "new_law": (
            None
            if law is None
            else ResidualLaw(float(law[0]), float(law[1]), None if law[2] is None else float(law[2]))
        ),
        "screening": screening,
    }
    share = None if document["target_share"] is None else _typed(document, "target_share", float)
    request = Request(
        None if share else kept, share, center=centered, scale=scaled, ddof=ddof, memory=memory_limit(None)
    )
    return State(fitted, recipe, request, whiten, tuple(notes), imputer, None, memo=memo)
