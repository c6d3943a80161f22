"""The observations of the hidden Markov models, which `evaluation.markov` trains on each gallery walk."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import discriminant_axes, with_ridge
from gaitsub.algebra.resample import reduced_shape, resize
from gaitsub.algebra.scatter import class_deviations, mode_scatter
from gaitsub.algebra.stacks import map_blocks
from gaitsub.evaluation.markov import FRAMES_PER_STATE
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import HALF_CYCLES
from gaitsub.methods.parameters import parameter, ridge_parameter
from gaitsub.methods.training_set import TrainingSet

MOST_STATES = 100
HIGHEST_ALPHA = 1e6  # past it, single precision loses the cost of a transition
PIXEL_MODE = 1


@dataclass(eq=False)
class HMM(Method):
    """Describes each frame by the discriminants that tell subjects apart at the same point of a step.

    The paper observes the silhouette itself, which `silhouettes` restores. Then there is only `shape_`.

    shape_ : (2,)
        The frames of a half cycle, and the length of an observation.
    mean_ : (pixels,)
    axes_ : (pixels, d)

    Reference: Kale et al., "Identification of humans using gait", IEEE TIP 13(9), 2004.
    """

    takes = HALF_CYCLES
    lazy = True

    states: int = parameter(5, "The stances in one step.", low=1, high=MOST_STATES, search=(3, 5, 8))
    alpha: float = parameter(
        100.0,
        "How fast a frame's likelihood falls with its distance from an exemplar.",
        low=0.01,
        high=HIGHEST_ALPHA,
        search=(10.0, 100.0),
    )
    height: int = parameter(32, "Taller frames are first reduced to this height.", low=1)
    silhouettes: bool = parameter(False, "Observe the pixels themselves, as the paper does.")
    features: int = parameter(100, "The discriminants of a frame.", low=1, search=(50, 100, 200))
    ridge: float = ridge_parameter(0.3, search=(0.1, 0.3, 1.0))

    def idle_parameters(self) -> dict[str, str]:
        reason = "when the silhouettes themselves are observed"
        return {"features": reason, "ridge": reason} if self.silhouettes else {}

    def learn(self, data: TrainingSet) -> None:
        if not self.silhouettes:
            within, between, mean = class_deviations(map_blocks(self._frames, data.samples), data.labels)
            spread = with_ridge(mode_scatter(within, PIXEL_MODE), self.ridge)
            _, axes = discriminant_axes(mode_scatter(between, PIXEL_MODE), spread)
            self.mean_ = mean.mean(axis=0)
            self.axes_ = axes[:, : self.features].astype(mean.dtype)
        self.shape_ = np.array(self.project(data.samples[:1]).shape[1:])

    def project(self, block: np.ndarray) -> np.ndarray:
        """A group for each frame: (n, frames, d)."""
        frames = self._frames(block)
        if self.silhouettes:
            return frames
        observations = (frames - self.mean_).reshape(-1, len(self.axes_)) @ self.axes_
        return observations.reshape(*frames.shape[:2], -1)

    def match_weights(self) -> np.ndarray:
        """Alpha everywhere, which is how the matcher learns of it."""
        return np.full(self.shape_, self.alpha, np.float32)

    def _frames(self, block: np.ndarray) -> np.ndarray:
        """Reduced and flattened, (n, frames, pixels), with as many frames as the states call for."""
        height, width = reduced_shape(block.shape[1:3], self.height)
        frames = FRAMES_PER_STATE * self.states
        reduced = resize(block, (height, width, frames))
        return reduced.reshape(len(block), -1, frames).swapaxes(1, 2).copy()
