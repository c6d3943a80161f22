"""Tell walker from background in two-level images, whatever the levels are and whichever is which."""

import numpy as np

PHOTOGRAPH = "a photograph or grey image, not a two-level silhouette"
MOST_GREY = 0.3  # soft edges and JPEG ringing stay well under this share of a frame


def on_light_ground(images: np.ndarray, middle: np.ndarray | float) -> np.ndarray:
    """For images (n, height, width). The bottom edge has no vote, since feet and shadows lie on it."""
    border = np.concatenate([images[:, 0], images[:, :, 0], images[:, :, -1]], 1)
    return 2 * np.count_nonzero(border > np.reshape(middle, (-1, 1)), axis=1) > border.shape[1]


def binarise(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the walker, and which images are photographs (their masks are left empty)."""
    low, high = images.min((1, 2), keepdims=True), images.max((1, 2), keepdims=True)
    span = high.astype(np.float32) - low
    middle = low + span / 2
    # In the images' own type, the comparison below reads each pixel once and converts none.
    middle = (middle if images.dtype.kind == "f" else np.floor(middle)).astype(images.dtype)
    masks = images > middle
    light = on_light_ground(images, middle)
    if light.any():
        masks[light] = ~masks[light]

    step = max(1, min(images.shape[1:]) // 16)
    grey = np.abs(images[:, ::step, ::step] - (low + span / 2)) < 0.38 * span
    photographs = grey.mean((1, 2)) > MOST_GREY
    masks[photographs] = False
    return masks, photographs
