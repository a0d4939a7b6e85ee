"""Where the products run: NumPy on the host, or any array-API library on its own device.

Passes over the data run on the backend. Their small results come to the host once per pass.
"""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from eigenlens._core.column_view import ColumnView
from eigenlens._errors import DataError
from eigenlens._text.advice import option

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # NumPy, SciPy sparse, array API or a ColumnView
Result = TypeVar("Result")

EPS = float(np.finfo(np.float64).eps)
EPS32 = float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Backend:
    """Devices always compute in float64, which no library setting turns into TF32."""

    xp: Any = np
    device: Any = None

    @property
    def on_host(self) -> bool:
        return self.xp is np

    @property
    def slab_bytes(self) -> int:
        """A slab stays in a core's cache on the host, and is large enough to fill a GPU elsewhere."""
        return 1 << 20 if self.on_host else 1 << 28

    def __reduce__(self) -> tuple[Any, ...]:
        """A module cannot be pickled, and nor can CuPy's devices."""
        return _restored, (self.xp.__name__, self.device.id if self._is_cupy else self.device, self._is_cupy)

    @property
    def _is_cupy(self) -> bool:
        return hasattr(self.device, "use")

    def active(self) -> AbstractContextManager[Any]:
        """CuPy runs on each thread's current GPU, whichever one holds the array."""
        return self.device if self._is_cupy else nullcontext()

    def put(self, values: Matrix) -> Matrix:
        """`values` as dense float64 on this backend."""
        if self.on_host:
            return np.asarray(to_host(values), dtype=np.float64)
        with self.active():
            if is_host(values):
                # A fresh copy, since PyTorch takes neither read-only arrays nor negative strides.
                values = self.xp.asarray(np.array(to_host(values), order="C"), device=self.device)
            return self.xp.astype(values, self.xp.float64, copy=False)

    def cross(self, slab: Matrix) -> Matrix:
        """slabᵀ·slab. NumPy's `dot` reaches the symmetric BLAS kernel sooner than `matmul`."""
        return np.dot(slab.T, slab) if self.on_host else slab.T @ slab

    def squares(self, slab: Matrix) -> Matrix:
        """The diagonal of `cross`."""
        return np.einsum("ij,ij->j", slab, slab) if self.on_host else self.xp.sum(slab * slab, axis=0)


HOST = Backend()


def _restored(namespace: str, device: Any, is_cupy: bool) -> Backend:
    device = importlib.import_module("cupy").cuda.Device(device) if is_cupy else device
    return Backend(importlib.import_module(namespace), device)


def is_sparse(values: Matrix) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and hasattr(sparse, "issparse") and bool(sparse.issparse(values))


def is_host(values: Matrix) -> bool:
    return isinstance(values, np.ndarray | np.generic | ColumnView) or is_sparse(values)


def is_float32(values: Matrix) -> bool:
    """True for single precision and below."""
    if isinstance(values.dtype, np.dtype):
        return (values.dtype.kind == "f" and values.dtype.itemsize < 8) or is_bfloat16(values)
    return str(values.dtype).endswith(("float32", "float16"))


def is_bfloat16(values: Matrix) -> bool:
    """The type that ml-dtypes adds to NumPy, which does not count it among the floats."""
    return values.dtype.kind == "V" and values.dtype.name == "bfloat16"


def backend_of(values: Matrix) -> Backend:
    if is_host(values):
        return HOST
    import array_api_compat

    device = array_api_compat.device(values)
    if str(device).startswith("mps"):
        raise DataError("Apple's GPU has no float64, which an exact fit needs. Move the array to the CPU.")
    return Backend(array_api_compat.array_namespace(values), device)


def on_its_device(function: Callable[..., Result]) -> Callable[..., Result]:
    """For a method whose first argument is the matrix that it works on."""

    @functools.wraps(function)
    def run(self: Any, values: Matrix, *arguments: Any, **options: Any) -> Result:
        if isinstance(values, np.ndarray):
            return function(self, values, *arguments, **options)
        with backend_of(values).active():
            return function(self, values, *arguments, **options)

    return run


def named_backend(device: str) -> Backend:
    """The backend for `device="cuda"`: PyTorch's if it is installed, otherwise CuPy's."""
    if device == "cpu":
        return HOST
    try:
        if importlib.util.find_spec("torch"):
            return backend_of(importlib.import_module("torch").zeros(1, device=device))
        if importlib.util.find_spec("cupy") and device.partition(":")[0] == "cuda":
            cupy = importlib.import_module("cupy")
            with cupy.cuda.Device(int(device.partition(":")[2] or 0)):
                return backend_of(cupy.zeros(1))
    except (RuntimeError, AssertionError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise DataError(
            f"The device {device!r} cannot be used: {reason}. Leave out {option('device')} to use the CPU."
        ) from None
    raise DataError(
        f"{option('device', device)} needs PyTorch or CuPy. Install one, or leave out {option('device')} to use the"
        " CPU."
    )


def to_host(values: Matrix) -> Array:
    """A dense NumPy array, without a copy where there already is one."""
    if isinstance(values, np.ndarray):
        return values
    if isinstance(values, ColumnView):
        return values.gathered()
    if is_sparse(values):
        return values.toarray()
    if hasattr(values, "cpu"):  # PyTorch
        return (values.float() if "bfloat" in str(values.dtype) else values).detach().cpu().numpy()
    if hasattr(values, "get"):  # CuPy
        return values.get()
    # Some libraries lend their memory read-only, and the summaries that come back are changed in place.
    return np.require(np.from_dlpack(values), requirements="W")
