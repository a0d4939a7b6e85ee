"""The .npy members of a model file."""

from __future__ import annotations

import math
import zipfile
from dataclasses import dataclass, field

import numpy as np

from eigenlens._core.backend import Array


@dataclass(frozen=True)
class Arrays:
    members: zipfile.ZipFile
    added: dict[str, Array] = field(default_factory=dict)  # by an upgrade

    def get(self, name: str, *shape: int, finite: bool = True) -> Array:
        """The header is checked first, since NumPy would allocate whatever it claims."""
        if name in self.added:
            return self.added[name]
        with self.members.open(f"{name}.npy") as member:
            as_expected = (
                np.lib.format.read_magic(member) == (1, 0)
                and np.lib.format.read_array_header_1_0(member) == (shape, False, np.dtype("<f8"))
                and 8 * math.prod(shape) <= self.members.getinfo(f"{name}.npy").file_size
            )
            if not as_expected:
                raise ValueError(f"the shape or size of {name} is not valid")
            array = np.frombuffer(member.read(), "<f8").reshape(shape)
        if finite and not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
        return array
