import h5py
import numpy as np
import pytest

from gaitsub.store.writer import CHUNK_BYTES, writing


@pytest.mark.parametrize("counts", [[1], [4], [3, 0, 10, 1], [2, 2, 4]])
def test_hdf5_itself_reads_appended_rows_wherever_the_chunks_end(counts, tmp_path):
    rows = np.random.default_rng(0).integers(0, 3, (sum(counts), CHUNK_BYTES // 4), np.uint8)
    with writing("samples", tmp_path / "rows.h5") as writer:
        for part in np.split(rows, np.cumsum(counts)[:-1]):
            writer.append("rows", part)
    with h5py.File(tmp_path / "rows.h5") as file:
        np.testing.assert_array_equal(file["rows"], rows)
