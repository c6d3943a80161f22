"""Download public data, verified against checksums."""

import logging
from functools import partial
from pathlib import Path

import pooch

from gaitsub.errors import DataError
from gaitsub.store.atomic import check_folder, check_output, publishing

USF_URL = (
    "https://raw.githubusercontent.com/haipinglu/MultilinearPCA/"
    "71959466296c44e81c784b467ddddcb3a0a5bf38/USFGait17_32x22x10/"
)
USF_SHA256 = {
    "Gal.mat": "e13dc88debe69b8c46637fd3120252e42284fb41466c9b86f7b5feb53993a0c7",
    "PrbA.mat": "56e32509dabdb5a0dc4df776d5255e4abcccde738f7cdc1a50cc8be0057a7299",
    "PrbB.mat": "b23f875eb8533f2df1bd772783966f80ef2052e443835eed1dae42e121aeab07",
    "PrbC.mat": "49dc0857f1be6b96a68afadceff40d8fec54f7356e2c9ac0ff9c1a81e115dd5d",
    "PrbD.mat": "27c3affbd143f02c097cee0fa05b2e67bc1b5ead9018d7bc6d41115fcc0f226f",
    "PrbE.mat": "e08c7a9bab0a8b6b79915630f1c78e274138c18a1665009b0480f5d2f4a13ddd",
    "PrbF.mat": "e3eabb5449142f19aaf6b93915af7edfdefde526093a25945a9b461da7e7deb1",
    "PrbG.mat": "861c5dfd0bc1b734ac824846e5b1cdca06c9e869422d298ac4d11e46bc1f0fc7",
}
USF_CITATION = """\
The author of these tensors asks that work which uses them cite:
  H. Lu, K. N. Plataniotis and A. N. Venetsanopoulos, "MPCA: Multilinear Principal Component
  Analysis of Tensor Objects", IEEE Transactions on Neural Networks 19(1), 2008.
They derive from the USF HumanID data: S. Sarkar et al., IEEE TPAMI 27(2), 2005."""


def fetch_usf(folder: Path, mirror: str | None = None) -> int:
    """Download the files that `folder` lacks, and count them. None is added until all are verified."""
    check_folder(folder)
    missing = []
    for name, checksum in USF_SHA256.items():
        path = folder / name
        check_output(path, (), partial(_has_checksum, checksum), "the file")
        if not path.exists() or path.stat().st_size == 0:
            missing.append(name)
    if not missing:
        return 0

    address = (mirror or USF_URL).rstrip("/")
    with publishing(folder, missing) as staging:
        for name in missing:
            _download(f"{address}/{name}", USF_SHA256[name], staging / name)
    return len(missing)


def _has_checksum(checksum: str, path: Path) -> bool:
    return pooch.file_hash(str(path)) == checksum


def _download(url: str, checksum: str, path: Path) -> None:
    pooch.get_logger().setLevel(logging.ERROR)
    try:
        pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent)
    except OSError as error:
        raise DataError(
            f"{url}: cannot be downloaded ({_cause(error)}); check the network, or give --mirror"
        ) from None
    except ValueError as error:
        cause = (
            "the download has the wrong checksum" if "hash" in str(error) else "not an http or https address"
        )
        raise DataError(f"{url}: {cause}; try another --mirror") from None


def _cause(error: OSError) -> str:
    """The system's or the server's own words. Those for a failed connection run to several lines."""
    if error.strerror:
        return error.strerror
    server_answered = getattr(error, "response", None) is not None
    return str(error) if server_answered else "no connection"
