"""The body, the camera and the masks, against geometry and against the real pipeline."""

import numpy as np
import pytest
from scipy import ndimage

from gaitsub.silhouettes.walk import process_walk
from gaitsub.synthetic.camera import Camera, outlines
from gaitsub.synthetic.flaws import Flaws
from gaitsub.synthetic.people import invent_person
from gaitsub.synthetic.population import one_cycle, walks_of_person
from gaitsub.synthetic.raster import fill, scan, union
from gaitsub.synthetic.scene import FRAME_RATE, Scene
from gaitsub.synthetic.skeleton import Arms, pose
from gaitsub.synthetic.solids import Part, Solids, pitch, yaw
from gaitsub.synthetic.usf import Conditions, usf_walk
from gaitsub.synthetic.wardrobe import invent_bag, invent_coat
from gaitsub.walks.packing import unpack

SHAPE = (64, 44, 20)


def seeded(seed=0):
    return np.random.default_rng(seed)


def masks(scene, cycles=2.6):
    return scene.masks(scene.passing(cycles), seeded())


def preprocessed(frames):
    return process_walk([frames], np.arange(len(frames)), SHAPE[:2], SHAPE[2])


def drawn(solids, camera):
    stretches = scan(outlines(solids, camera, np.zeros(1)), camera.size[0])
    return fill(union(stretches, np.array(solids.parts) == Part.HOLE, camera.size), (1, *camera.size))[0]


def overlap(first, second):
    return np.minimum(first, second).sum() / np.maximum(first, second).sum()


@pytest.mark.parametrize("view", [0, 50, 90, 250])
def test_an_ellipsoid_is_drawn_where_rays_from_the_camera_meet_it(view):
    camera = Camera(view, distance=4, height=2, stature=300, size=(240, 320), tilt=5)
    centre, radii, turn = np.array([0.2, 0.6, -0.1]), (0.15, 0.07, 0.1), yaw(30) @ pitch(40)
    solids = Solids()
    solids.hull(Part.SKIN, solids.blob(centre[None], radii, turn))

    rows, columns = np.indices(camera.size) + 0.5
    focal = 300 * np.hypot(4, 1.5)
    rays = np.stack([columns - 160, rows - 120, np.full(camera.size, focal)], -1) @ camera.axes()
    rays, origin = rays @ turn / radii, (camera.place() - centre) @ turn / radii
    hit = (rays @ origin) ** 2 > (rays**2).sum(-1) * (origin @ origin - 1)
    assert overlap(drawn(solids, camera), hit) > 0.94


def test_a_hull_joins_its_blobs_and_a_hole_takes_away():
    """Outlines are inscribed polygons, which lose up to 4% of the area."""
    camera = Camera(distance=50, height=0.5, stature=200, size=(100, 200))
    solids = Solids()
    solids.hull(Part.SKIN, *(solids.blob(np.array([[x, 0.5, 0]]), 0.1) for x in (-0.2, 0.2)))
    assert drawn(solids, camera).sum() == pytest.approx(80 * 40 + np.pi * 20**2, rel=0.04)
    solids.hull(Part.HOLE, solids.blob(np.array([[0, 0.5, 0]]), 0.05))
    assert drawn(solids, camera).sum() == pytest.approx(80 * 40 + np.pi * (20**2 - 10**2), rel=0.04)


@pytest.mark.parametrize("seed", range(4))
def test_a_foot_is_always_on_the_ground_and_the_head_at_the_stature(seed):
    person = invent_person(seeded(seed))
    joints = pose(person, np.linspace(0, 1, 30), Arms(), seeded())
    assert np.allclose(np.minimum(joints.heels, joints.balls)[..., 1].min(0), 0)
    assert np.allclose(joints.head[:, 1] + person.head_height, 1, atol=0.07)


@pytest.mark.parametrize("view", [0, 45, 90, 150, 180, 270])
def test_preprocessing_finds_the_period_of_a_whole_walker_in_any_view(view):
    person = invent_person(seeded(1))
    frames = masks(Scene(person, Camera(view, distance=7, size=(160, 400))), 3)
    assert ndimage.label(frames[10], np.ones((3, 3)))[1] == 1
    walk = preprocessed(frames)
    assert not walk.faults and not walk.doubt
    assert walk.period == pytest.approx(person.cycle_seconds * FRAME_RATE, rel=0.05)


def test_the_walker_goes_left_at_90_right_at_270_and_grows_at_0():
    def first_and_last(view):
        return masks(Scene(invent_person(seeded()), Camera(view, stature=90)), 2)[[0, -1]]

    def columns(view):
        return [ndimage.center_of_mass(frame)[1] for frame in first_and_last(view)]

    assert np.diff(columns(90)) < -90 and np.diff(columns(270)) > 90
    far, near = first_and_last(0).any(axis=2).sum(axis=1)
    assert near > 1.2 * far


@pytest.mark.parametrize("view", [50, 90])
def test_training_samples_are_those_that_preprocessing_makes_of_camera_frames(view):
    scene = Scene(invent_person(seeded(2)), Camera(view, distance=30))
    filmed = unpack(preprocessed(masks(scene)).rows, SHAPE)
    for sample in one_cycle(scene._replace(camera=scene.camera._replace(size=(144, 2000))), SHAPE, seeded()):
        assert max(overlap(sample, each) for each in filmed) > 0.82


def test_parts_cover_the_perfect_mask_from_hair_to_shoes():
    scene = Scene(invent_person(seeded()), coat=invent_coat(seeded()), bag=invent_bag(seeded(), "backpack"))
    parts = scene.parts(scene.passing(1), seeded())
    assert np.array_equal(parts > 0, masks(scene, 1))
    order = [Part.HAIR, Part.COAT, Part.TROUSERS, Part.SHOES]
    assert np.all(np.diff([np.nonzero(parts == part)[1].mean() for part in order]) > 0)
    assert np.nonzero(parts == Part.BAG)[2].mean() > np.nonzero(parts == Part.COAT)[2].mean()


@pytest.mark.parametrize(
    ("flaw", "sign"),
    [
        ({"growth": 0.01}, 1),
        ({"closing": 0.04}, 1),
        ({"shadow": 0.3}, 1),
        ({"contact_shadow": 0.06}, 1),
        ({"holes": 3}, -1),
        ({"faded_top": 3}, -1),
        ({"lost_hair": 0.04}, -1),
        ({"lost_feet": 0.04}, -1),
    ],
)
def test_each_flaw_only_adds_or_only_takes_away(flaw, sign):
    scene = Scene(invent_person(seeded()))
    change = masks(scene._replace(flaws=Flaws(**flaw)), 1).astype(int) - masks(scene, 1)
    assert set(np.unique(change)) == {0, sign}


def test_uneven_growth_moves_each_edge_the_same_way_throughout_a_walk():
    scene = Scene(invent_person(seeded()))
    change = masks(scene._replace(flaws=Flaws(uneven=0.01)), 1).astype(int) - masks(scene, 1)
    assert set(np.unique(change)) == {-1, 0, 1}
    by_row = change.sum(axis=2)
    assert np.corrcoef(by_row[::2].mean(axis=0), by_row[1::2].mean(axis=0))[0, 1] > 0.9


def test_a_seed_gives_the_same_walks_in_all_views():
    first, again, other = (walks_of_person(8, SHAPE, (0, person)) for person in (1, 1, 2))
    assert [walk.sampled.digest for walk in first] == [walk.sampled.digest for walk in again]
    assert first[0].sampled.digest != other[0].sampled.digest
    assert first[0].view < 20 and first[-1].view > 160


@pytest.mark.parametrize(
    "change", [{"surface": "C"}, {"shoe": "B"}, {"camera": "L"}, {"briefcase": True}, {"visit": 2}]
)
def test_every_covariate_of_the_demo_shows_and_can_be_preprocessed(change):
    plain, changed = (
        unpack(preprocessed(usf_walk(0, 1, conditions)).rows, SHAPE).mean((0, 3))
        for conditions in (Conditions(), Conditions(**change))
    )
    assert 0.6 < overlap(plain, changed) < 0.98
