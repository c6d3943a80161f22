"""Synthetic patches for training the segmenter: a frame, its imperfect background, and the true mask.

Colours are Y, Cb and Cr with grey at zero in the last two, so that shade multiplies all three.
"""

import cv2
import numpy as np

from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.people import invent_person
from gaitsub.synthetic.scene import Moments, Scene
from gaitsub.synthetic.wardrobe import invent_bag, invent_coat
from gaitsub.video.frames import NO_COLOUR

HEIGHT, WIDTH = 128, 96
STATURE = 180  # of the stored figures, in pixels
FIGURE_SIZE = (224, 176)
SOLES = np.array([FIGURE_SIZE[1] / 2, (FIGURE_SIZE[0] + STATURE) / 2])  # column and row
POSES = 6  # of each person
TEXTURE_SIZE = 384
PARTS = 16  # more than a figure has
GREY_LEVEL = np.array([0, NO_COLOUR, NO_COLOUR], np.float32)[:, None, None]


def invent_figures(people: int, random: np.random.Generator) -> np.ndarray:
    """Pictures of body parts (people * POSES, *FIGURE_SIZE), from all round but mostly from the side."""
    figures = []
    for _ in range(people):
        view = random.uniform(0, 360) if random.random() < 0.5 else random.normal(90, 20)
        camera = Camera(view, random.uniform(3, 8), random.uniform(0.5, 1.8), STATURE, FIGURE_SIZE)
        coat = invent_coat(random) if random.random() < 0.3 else None
        bag = invent_bag(random) if random.random() < 0.2 else None
        moments = Moments(random.random() + np.arange(POSES) / POSES, np.zeros(POSES))
        figures.append(Scene(invent_person(random), camera, coat, bag).parts(moments, random))
    return np.concatenate(figures).astype(np.uint8)


def blur(picture: np.ndarray, across: float, down: float | None = None) -> np.ndarray:
    down = across if down is None else down
    return cv2.GaussianBlur(picture, (0, 0), max(across, 0.01), sigmaY=max(down, 0.01))


def warp(picture: np.ndarray, matrix: object, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    return cv2.warpAffine(picture, np.array(matrix, float), (WIDTH, HEIGHT), borderMode=border)


def shifted(picture: np.ndarray, right: float, down: float) -> np.ndarray:
    return warp(picture, [[1, 0, right], [0, 1, down]], cv2.BORDER_REPLICATE)


class Painter:
    """Draws patches. Its ranges are meant to be wider than real footage needs."""

    def __init__(self, figures: np.ndarray, random: np.random.Generator) -> None:
        self.figures = figures
        self.random = random
        self.textures = {
            "white": [self._noise(0) for _ in range(4)],
            "fine": [self._noise(self.spread(0.4, 2.5)) for _ in range(24)],
            "folds": [self._noise(self.spread(1.5, 6)) for _ in range(16)],
            "smooth": [self._noise(self.spread(10, 30)) for _ in range(12)],
            "pattern": [self._pattern() for _ in range(40)],
        }

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def spread(self, low: float, high: float) -> float:
        """Evenly in the logarithm."""
        return low * (high / low) ** self.random.random()

    def texture(self, *kinds: str) -> np.ndarray:
        """(HEIGHT, WIDTH), of mean 0 and deviation about 1."""
        choices = self.textures[kinds[int(self.between(0, len(kinds)))]]
        top, left = self.random.integers(TEXTURE_SIZE - HEIGHT, size=2)
        return choices[int(self.between(0, len(choices)))][top : top + HEIGHT, left : left + WIDTH]

    def _noise(self, grain: float) -> np.ndarray:
        white = self.random.standard_normal((TEXTURE_SIZE, TEXTURE_SIZE), np.float32)
        noise = blur(white, grain * self.spread(0.7, 2), grain)
        return (noise - noise.mean()) / noise.std()

    def _pattern(self) -> np.ndarray:
        """Blotches, stripes or checks."""
        if self.chance(0.4):
            return np.tanh(4 * self._noise(self.spread(1, 8)) - self.between(0, 5))
        rows, columns = np.indices((TEXTURE_SIZE, TEXTURE_SIZE), np.float32)
        angle = self.random.choice([0, np.pi / 2, self.between(0, np.pi)])
        waves = np.sin((rows * np.cos(angle) + columns * np.sin(angle)) / self.spread(0.7, 5))
        if self.chance(0.5):
            waves *= np.sin((columns * np.cos(angle) - rows * np.sin(angle)) / self.spread(0.7, 5))
        return np.tanh(self.spread(1, 6) * waves).astype(np.float32)

    def colour(self, luma: float, vividness: float) -> np.ndarray:
        chroma = self.random.normal(0, vividness * min(luma / 100, 1), 2)
        return np.array([luma, *chroma], np.float32)

    def scene(self, vividness: float) -> np.ndarray:
        """Ground, perhaps a wall, and things before it: (3, HEIGHT, WIDTH)."""
        regions = np.zeros((HEIGHT, WIDTH), np.uint8)
        if self.chance(0.6):
            regions[: int(self.between(20, HEIGHT))] = 1
        for region in range(2, 2 + self.random.choice([0, 0, 1, 3, 6])):
            corners = self.random.integers(-20, HEIGHT, (2, 2)).tolist()
            if self.chance(0.5):
                cv2.rectangle(regions, corners[0], corners[1], region, cv2.FILLED)
            else:
                cv2.line(regions, corners[0], corners[1], region, int(self.between(1, 5)))
        level = self.between(50, 210) if self.chance(0.88) else self.between(220, 255)
        variety = self.spread(10, 70)
        levels = self.random.normal(level, variety, 8).clip(25, max(level, 240))
        colours = np.array([self.colour(luma, vividness) for luma in levels])
        scene = colours.T.take(regions, axis=1)
        scene *= 1 + self.between(0, 0.12) * self.texture("smooth")
        grain = self.spread(0.7, 22) * self.texture("fine", "fine", "white")
        scene[0] += grain * (regions != 1) if self.chance(0.3) else grain
        if self.chance(0.4):
            tint = np.array([1, *self.random.normal(0, vividness / 30, 2)], np.float32)
            scene += tint[:, None, None] * (self.spread(3, 25) * self.texture("folds", "pattern"))
        return scene

    def figure(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Body parts at twice the patch's size, where the soles are in the patch, and the stature."""
        stature = self.between(70, 128) if self.chance(0.75) else self.between(30, 70)
        row = self.between(stature - 6, max(HEIGHT - 4, stature))
        if self.chance(0.1):
            row += self.between(-40, 40)
        soles = np.array([self.between(20, WIDTH - 20) if self.chance(0.85) else self.between(0, WIDTH), row])
        scale = 2 * stature / STATURE
        stretch = self.random.choice([-1, 1]) * self.between(0.9, 1.25)
        linear = scale * np.array([[stretch, self.between(-0.06, 0.06)], [0, 1]])
        matrix = np.column_stack([linear, 2 * soles - linear @ SOLES])
        stored = self.figures[self.random.integers(len(self.figures))]
        parts = cv2.warpAffine(stored, matrix, (2 * WIDTH, 2 * HEIGHT), flags=cv2.INTER_NEAREST)
        if self.chance(0.3):
            # Hats, hoods and loads that the body model lacks, so that the shape learnt is no straitjacket.
            centre = 2 * (soles - stature * np.array([self.between(-0.1, 0.1), self.between(0.2, 1)]))
            axes = stature * self.random.uniform(0.06, 0.3, 2)
            cv2.ellipse(parts, (centre.tolist(), axes.tolist(), self.between(0, 180)), PARTS - 1, cv2.FILLED)
        return parts, soles, stature

    def dress(self, parts: np.ndarray, behind: np.ndarray, vividness: float) -> tuple[np.ndarray, np.ndarray]:
        """The walker's colours times their cover (3, HEIGHT, WIDTH), and that cover."""
        palette = np.zeros((256, 1, 4), np.float32)
        palette[1:, 0, 3] = 1
        for part in range(1, PARTS):
            if self.chance(0.3):
                colour = behind + self.random.normal(0, [16, vividness / 3, vividness / 3])
            else:
                colour = self.colour(self.between(10, 90 if self.chance(0.55) else 260), vividness)
            palette[part, 0, :3] = colour
        if self.chance(0.15):
            palette[1:PARTS] = palette[1]
        elif self.chance(0.15):
            lower = np.arange(2 * HEIGHT)[:, None] > self.between(60, 200)
            parts = (parts > 0) * (1 + lower).astype(np.uint8)
        painted = cv2.resize(palette[:, 0].take(parts, axis=0), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        if self.chance(0.6):
            rows, columns = np.indices((HEIGHT, WIDTH), np.float32)
            ragged = self.between(0.2, 1)
            columns += ragged * self.texture("folds", "folds", "fine")
            rows += ragged * self.texture("folds")
            painted = cv2.remap(painted, columns, rows, cv2.INTER_LINEAR)
        *planes, cover = cv2.split(painted)
        colours = np.array(planes)
        if self.chance(0.8):
            rim = cover - shifted(blur(cover, 1.5), self.between(-3, 3), self.between(0, 2))
            colours *= 1 + self.between(-0.3, 0.4) * rim + self.spread(0.02, 0.2) * self.texture("folds")
        if self.chance(0.4):
            colours[0] += cover * self.spread(2, 25) * self.texture("fine", "pattern")
        return colours, cover

    def shade(self, cover: np.ndarray, soles: np.ndarray, stature: float) -> np.ndarray:
        """The share of the light that the walker's shadows take from each pixel."""
        light = np.ones_like(cover)
        if self.chance(0.5):
            lean = self.between(-1.6, 1.6)
            length = self.random.choice([-1, 1]) * self.spread(0.06, 0.6)
            filled = np.flatnonzero(cover.max(axis=1) > 0.5)
            ground = (filled[-1] if len(filled) else soles[1]) - self.between(0, 0.04) * stature
            cast = warp(cover, [[1, lean, -lean * ground], [0, length, (1 - length) * ground]])
            if self.chance(0.4):
                # A body has depth, which keeps its shadow from thinning to a line.
                cast = cv2.dilate(cast, np.ones((int(self.between(2, 6)), 1), np.uint8))
            light *= 1 - self.between(0.15, 0.8) * blur(cast, self.spread(0.3, 3))
        if self.chance(0.4):
            for _ in range(self.random.integers(1, 3)):
                right = self.between(-0.5, 0.5) * stature
                down = self.between(-0.1, 0.3) * stature
                cast = warp(cover, [[1, 0, right], [0, 1, down]])
                softness = self.between(2, 8) if self.chance(0.75) else self.spread(0.3, 2)
                light *= 1 - self.between(0.1, 0.6) * blur(cast, softness)
        if self.chance(0.4):
            pool = np.zeros_like(cover)
            centre = soles + stature * np.array([self.between(-0.2, 0.2), self.between(-0.03, 0.02)])
            axes = stature * np.array([self.between(0.3, 0.9), self.between(0.05, 0.16)])
            cv2.ellipse(pool, (centre.tolist(), axes.tolist(), 0), 1, cv2.FILLED)
            light *= 1 - self.between(0.1, 0.55) * blur(pool, self.spread(0.5, 4))
        return 1 - light

    def patch(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A frame and its background, (3, HEIGHT, WIDTH) from 0 to 255, and the walkers' cover."""
        vividness = 0 if self.chance(0.45) else self.spread(4, 30)
        scene = self.scene(vividness)
        frame = scene.copy()
        truth = np.zeros((HEIGHT, WIDTH), np.float32)
        walkers = []
        for _ in range(1 + self.chance(0.12)):
            parts, soles, stature = self.figure()
            behind = scene[:, int(self.between(20, HEIGHT - 10)), WIDTH // 2]
            colours, cover = self.dress(parts, behind, vividness)
            shade = self.shade(cover, soles, stature)
            frame[: 3 if self.chance(0.8) else 1] *= 1 - shade
            if vividness and self.chance(0.4):
                frame[1:] += self.random.normal([5, -3], 5).astype(np.float32)[:, None, None] * shade
            if self.chance(0.95):  # or else only the shadow is in view
                walkers.append((colours, cover))
        if self.chance(0.08):
            # Someone who stood still stays in the background after they have left.
            colours, cover = self.dress(self.figure()[0], scene[:, 0, 0], vividness)
            scene = scene * (1 - cover) + colours
        for colours, cover in walkers:
            frame = frame * (1 - cover) + colours
            truth = np.maximum(truth, cover)
        return *self.film(frame, scene, truth, vividness > 0), truth

    def film(
        self, frame: np.ndarray, scene: np.ndarray, truth: np.ndarray, coloured: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Add what a lens, a sensor, a codec and an imperfect background do."""
        softness = self.spread(0.25, 0.9)
        sharpening = self.between(0.2, 1.2) if self.chance(0.4) else 0
        bleeding = self.between(0.4, 1.5)
        black = self.between(0, 20)
        if self.chance(0.3):  # the blur of motion
            frame[0] += blur(frame[0] - scene[0], self.between(0.5, 1.3), 0) - (frame[0] - scene[0])
        for picture in (frame, scene):
            luma = blur(picture[0], softness)
            picture[0] = black + (1 - black / 255) * (luma + sharpening * (luma - blur(luma, 1.2)))
            for plane in (1, 2) if coloured else ():
                picture[plane] = blur(picture[plane], bleeding)
        if self.chance(0.5):
            scene[0] = shifted(scene[0], *self.random.normal(0, 0.35, 2))
        if self.chance(0.3):
            scene[0] = blur(scene[0], self.between(0.4, 1))
        scene[0] *= 1 + self.random.normal(0, 0.015) + self.spread(0.003, 0.03) * self.texture("smooth")
        if self.chance(0.15):
            # Dirt on the lens and lines at a frame's edge stay put while the scene shakes.
            ends = self.random.integers(-20, HEIGHT, (2, 2))
            if self.chance(0.6):
                ends = np.array([[0, ends[0, 1] % 12], [WIDTH, ends[0, 1] % 12]])
            line = cv2.line(
                np.zeros_like(truth), ends[0].tolist(), ends[1].tolist(), 1, int(self.between(1, 3))
            )
            scene[0] += self.random.normal(0, 25) * blur(line, 0.6)
        if self.chance(0.2):
            scene[0] *= 1 + self.between(0.02, 0.07) * self.texture("smooth")
        noise = self.spread(0.5, 7)
        frame[0] += noise * self.texture("white", "white", "fine")
        if self.chance(0.2):
            scene[0] += noise * self.texture("white")
        if self.chance(0.4):
            wake = blur(shifted(truth, self.between(-10, 10), 0), 3)
            frame[0] += self.between(1, 5) * wake * self.texture("fine")
        for plane in (1, 2) if coloured else ():
            frame[plane] += self.spread(0.4, 3) * self.texture("fine", "folds") + self.random.normal(0, 0.7)
        frame = (frame + GREY_LEVEL).clip(0, 255)
        if self.chance(0.4):
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(self.between(35, 90))]
            _, coded = cv2.imencode(".jpg", frame[0].round().astype(np.uint8), quality)
            frame[0] = cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE)
        return frame, (scene + GREY_LEVEL).clip(0, 255)
