"""Make a gallery, or change the file of one. Commands that change the same file take turns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from gaitsub.data.model import Model
from gaitsub.data.provenance import GalleryProvenance
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError
from gaitsub.pipeline.built_in import built_in_model
from gaitsub.pipeline.enrolment import Choice, chosen_samples
from gaitsub.pipeline.gallery import Gallery, checked_false_alarm
from gaitsub.pipeline.inputs import as_model
from gaitsub.pipeline.preprocess import SourceLike
from gaitsub.runtime.threads import threads
from gaitsub.store.artifact import check_artifact_output, open_artifact


def enroll(
    source: SourceLike | Samples,
    model: Model | PathName | None = None,
    *,
    output: PathName | None = None,
    subject: str | None = None,
    pattern: str | None = None,
    protocol: PathName | None = None,
    walker: int | None = None,
    background: PathName | None = None,
    cohort: SourceLike | Samples | None = None,
    false_alarm: float | None = None,
    method: Any = None,
    jobs: int | None = None,
) -> Gallery:
    """A gallery of the people in `source`, which is a folder of person/walk/ or anything `preprocess` reads.

    With no `model`, the built-in one is used. With `output`, the people are added to that gallery's file,
    which is made if there is none. `cohort` is a source of other people, filmed alike, to take the place of
    the model's own cohort. `method` says where a model's method is, if it is not installed.
    """
    if false_alarm is not None:
        checked_false_alarm(false_alarm)
    path = Path(output) if output else None
    if path:
        check_artifact_output(path, "gallery")
    if model is None and path and _has_content(path):
        model = path

    with threads(jobs):
        gallery = _empty_gallery((as_model(model) if model else built_in_model()).using(method), path)
        gallery.enroll(
            source, subject=subject, pattern=pattern, protocol=protocol, walker=walker, background=background
        )
        strangers = None if cohort is None else chosen_samples(cohort, Choice(), gallery.model)
        if path is None:
            if strangers is not None:
                gallery.use_cohort(strangers)
            gallery.false_alarm = false_alarm or gallery.false_alarm
            return gallery

        with _locked(path):  # only now, so that other commands need not wait for the preprocessing
            if _has_content(path):
                new = gallery
                gallery = _read_whole(path, None)
                _check_same_model(path, gallery.model.provenance.digest, new.model)
                # The file's own cohort stays, because it has lost the people who were enrolled or removed.
                gallery.model = replace(new.model, cohort=gallery.model.cohort)
                gallery.add(new.enrolled, new.direction)
            if strangers is not None:
                gallery.use_cohort(strangers)
            gallery.false_alarm = false_alarm or gallery.false_alarm
            gallery.save(path)
    return gallery


def edit_gallery(
    path: Path,
    output: Path,
    remove: Sequence[str],
    false_alarm: float | None,
    cohort: Path | None = None,
    method: Any = None,
) -> Gallery:
    """Write the gallery at `path` to `output`, without some people, or with another rate or cohort."""
    if false_alarm is not None:
        checked_false_alarm(false_alarm)
    check_artifact_output(output, "gallery")
    with open_artifact(path, "gallery"):  # a mistyped name should not leave a lock behind
        pass
    with _locked(output):
        gallery = _read_whole(path, method)
        if cohort:
            gallery.use_cohort(cohort)
        if remove:
            gallery.remove(*remove)
        gallery.false_alarm = false_alarm or gallery.false_alarm
        gallery.save(output)
    return gallery


def _empty_gallery(model: Model, path: Path | None) -> Gallery:
    """One whose walks could join those in the file at `path`."""
    gallery = Gallery(model, name=str(path or "the gallery"))
    if path and _has_content(path):
        with open_artifact(path, "gallery") as artifact:
            provenance = artifact.provenance(GalleryProvenance)
        _check_same_model(path, provenance.model.digest, model)
        gallery.direction = provenance.direction
    return gallery


def _check_same_model(path: Path, digest: str, model: Model) -> None:
    if digest != model.provenance.digest:
        raise DataError(
            f"{path}: this gallery was made by another model; use that one, or start a new gallery"
        )


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _read_whole(path: Path, method: Any) -> Gallery:
    with open_artifact(path, "gallery") as artifact:
        gallery = Gallery.read(artifact, method)
        gallery.enrolled = gallery.enrolled.in_memory()
    return gallery


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield
