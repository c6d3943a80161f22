"""The baselines of bench.py, each run as a process of its own: python scripts/peers.py NAME ARGUMENT...

They import only what they use, since start-up is part of their time.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def _decode_folder(folder: Path) -> None:
    from PIL import Image

    for path in folder.glob("*.png"):
        with Image.open(path) as image:
            image.load()


def decode(root: str) -> None:
    """Only decode every PNG, in two processes."""
    from multiprocessing import Pool

    with Pool(2) as pool:
        pool.map(_decode_folder, [path for path in Path(root).glob("**") if path.is_dir()])


def _arrays(path: str) -> tuple[Any, Any]:
    import numpy as np

    stored = np.load(path)
    return stored["samples"].astype(float), stored["labels"]


def rumlda_features(samples: Any, labels: Any, share_a_pass: bool) -> Any:
    """R-UMLDA's equations in float64 NumPy: 64 features, 10 sweeps, eta 100, from uniform vectors.

    Written plainly, each mode takes a pass over the samples. The last two can share one.
    """
    import numpy as np

    count, height, width, frames = samples.shape
    samples = samples - samples.mean(0)
    classes = np.unique(labels)[:, None] == labels
    classes = classes / np.sqrt(classes.sum(1, keepdims=True))
    features = np.zeros((64, count))

    def best(partial: Any, earlier: Any) -> Any:
        """The vector of one mode, from the samples (n, length) projected in the other two."""
        means = classes @ partial
        between = means.T @ means
        within = partial.T @ partial - between + 100 * np.eye(len(between))
        overlap = earlier @ partial
        free, bound = np.split(np.linalg.solve(within, np.c_[between, overlap.T]), [len(between)], 1)
        held = bound @ np.linalg.solve(overlap @ bound + 1e-6 * np.eye(len(overlap)), overlap @ free)
        values, vectors = np.linalg.eig(free - held)
        return vectors[:, values.real.argmax()].real

    def without_height(down: Any) -> Any:
        return (down @ samples.reshape(count, height, -1)).reshape(count, width, frames)

    for found in range(len(features)):
        across = np.ones(width)
        along = np.ones(frames)
        for _ in range(10):
            by_height = samples.reshape(-1, width * frames) @ np.kron(across, along)
            down = best(by_height.reshape(count, height), features[:found])
            slices = without_height(down)
            across = best(slices @ along, features[:found])
            if not share_a_pass:
                slices = without_height(down)
            along = best(across @ slices, features[:found])
        features[found] = across @ slices @ along
    return features.T


def rumlda(path: str, passes: str) -> None:
    """With "3" or "2" passes to a sweep. Prints the time of the fit alone."""
    samples, labels = _arrays(path)
    started = time.perf_counter()
    rumlda_features(samples, labels, share_a_pass=passes == "2")
    print(time.perf_counter() - started)


def mpca(path: str) -> None:
    """PyKale's MPCA. Prints the time of the fit alone."""
    from kale.embed.factorization import MPCA

    samples = _arrays(path)[0]
    started = time.perf_counter()
    MPCA(0.97, max_iter=1).fit(samples)
    print(time.perf_counter() - started)


def pca_lda(path: str) -> None:
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.pipeline import make_pipeline

    samples, labels = _arrays(path)
    make_pipeline(PCA(0.95), LinearDiscriminantAnalysis()).fit(samples.reshape(len(samples), -1), labels)


def cross_view(model_path: str, samples_path: str) -> None:
    """Project with an `sbda` model, then match CASIA-B across views with `cdist` and a loop over walks."""
    import h5py
    import numpy as np
    from scipy.spatial.distance import cdist

    with h5py.File(model_path) as model, h5py.File(samples_path) as file:
        rows, columns = (model[f"state/sbda/projections/{mode}"][:] for mode in (0, 1))
        features = []
        for start in range(0, len(file["samples"]), 256):
            block = np.unpackbits(file["samples"][start : start + 256], axis=1).reshape(-1, 64, 44, 20)
            features.append((rows.T @ block.mean(3) @ columns).reshape(len(block), -1))
        counts = file["walks/samples"][:]
        labels = dict(zip(file["walks/columns"].asstr()[:], file["walks/labels"].asstr()[:].T, strict=True))
    walks = np.split(np.concatenate(features), np.cumsum(counts)[:-1])
    tested = (labels["subject"] > "074") & (counts > 0)
    views = labels["view"]
    enrolled = np.isin(labels["condition"], ["nm-01", "nm-02", "nm-03", "nm-04"])
    hits = []
    for view in set(views):
        gallery = np.flatnonzero(tested & enrolled & (views == view))
        known = np.concatenate([walks[each] for each in gallery])
        starts = np.cumsum(counts[gallery]) - counts[gallery]
        for probe in np.flatnonzero(tested & ~enrolled & (views != view)):
            nearest = np.minimum.reduceat(cdist(walks[probe], known), starts, axis=1)
            distances = np.median(nearest, axis=0)
            hits.append(labels["subject"][gallery[distances.argmin()]] == labels["subject"][probe])
    print(f"rank-1 {100 * np.mean(hits):.1f}")


def mog2_masks(video: object) -> Iterator:
    """OpenCV's usual recipe: decode, subtract, drop what MOG2 calls shadow, open and close."""
    import cv2

    capture = cv2.VideoCapture(str(video))
    subtractor = cv2.createBackgroundSubtractorMOG2()
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    while (picture := capture.read()[1]) is not None:
        _, mask = cv2.threshold(subtractor.apply(picture), 200, 255, cv2.THRESH_BINARY)
        yield cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc), cv2.MORPH_CLOSE, disc)
    capture.release()


def mog2(video: str) -> None:
    print(sum(1 for _ in mog2_masks(video)), "frames")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
