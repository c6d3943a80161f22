"""Write an .npz file that `np.load` opens, without holding its largest array in memory."""

import zipfile
from collections.abc import Container, Mapping
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from gaitsub.algebra.stacks import Stack, blocks
from gaitsub.store.atomic import SIGNATURE, replacing

QUICKEST = 1  # silhouettes shrink well enough at this level of compression


def write_npz(path: Path, arrays: Mapping[str, Stack], plain: Container[str] = ()) -> None:
    """Each array has at least one axis, and holds no Python objects. The `plain` ones are not compressed."""
    with (
        replacing(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=QUICKEST) as archive,
    ):
        archive.comment = SIGNATURE.encode()
        for name, stack in arrays.items():
            header = {
                "descr": npy.dtype_to_descr(stack[:1].dtype),
                "fortran_order": False,
                "shape": tuple(map(int, stack.shape)),
            }
            entry = zipfile.ZipInfo(f"{name}.npy") if name in plain else f"{name}.npy"
            with archive.open(entry, "w", force_zip64=True) as member:
                npy.write_array_header_1_0(member, header)
                for part in blocks(stack):
                    member.write(np.ascontiguousarray(stack[part]).tobytes())
