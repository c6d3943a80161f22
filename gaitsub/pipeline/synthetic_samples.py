"""Samples of invented people, made with no frames on disk."""

from functools import partial
from itertools import chain

import numpy as np

from gaitsub.data.provenance import SamplesProvenance, Sampling
from gaitsub.data.samples import Samples
from gaitsub.data.samples_file import SamplesWriter
from gaitsub.pipeline.sampling import FRAMES, SIZES
from gaitsub.runtime.progress import progress
from gaitsub.runtime.workers import process_map
from gaitsub.store.writer import writing
from gaitsub.synthetic.population import walks_of_person
from gaitsub.walks.table import Walks

VIEW_STEP = 18  # degrees between the labels of views


def synthetic_samples(people: range, walks: int, seed: int) -> Samples:
    """So many walks of each numbered person, labelled with a `view` and a `condition`.

    A number and a seed always give the same person. No user would choose their names.
    """
    height, width = SIZES["half-cycle"]
    shape = (height, width, FRAMES)
    drawing = process_map(partial(walks_of_person, walks, shape), [(seed, person) for person in people])
    drawn = list(chain.from_iterable(progress(drawing, len(people), "people")))
    labels = [
        {
            "path": f"{person:04d}/{place % walks:02d}",
            "subject": f"synthetic walker {person:04d}",
            "view": f"{VIEW_STEP * round(walk.view / VIEW_STEP):03d}",
            "condition": walk.condition,
        }
        for place, (person, walk) in enumerate(zip(np.repeat(people, walks), drawn, strict=True))
    ]
    origin = SamplesProvenance(
        source="synthetic walkers",
        layout="drawn",
        synthetic=True,
        shape=shape,
        preprocessing=Sampling("half-cycle", f"{height}x{width}", FRAMES),
        direction="gait",
        protocol=None,
    )
    with writing("samples", None) as writer:
        file = SamplesWriter(writer, origin, Walks.labelled(labels))
        for walk in drawn:
            file.add(walk.sampled)
        file.finish()
    return Samples.read(writer.artifact, origin.source)
