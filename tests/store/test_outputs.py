"""An output replaces only its own kind, whole, and is never readable by more people than before."""

import errno
import json
import os
import shutil
import stat
import struct
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from gaitsub.errors import DataError, WriteError
from gaitsub.runtime import files
from gaitsub.store import atomic
from gaitsub.store.atomic import SIGNATURE, publishing, replacing, scratch
from gaitsub.store.outputs import check_text_output, write_output
from tests.tools import gaitsub, refused

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions and links")
linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux's ACLs")
KINDS = ["results", "comparison", "config", "page", "picture", "scores"]


# Kinds.


@pytest.fixture(scope="module")
def written(done, tmp_path_factory):
    """For each file that the commands write, its kind."""
    folder = tmp_path_factory.mktemp("kinds")
    gaitsub("compare", done / "samples.h5", "-o", folder / "c", "--methods", "lda")
    gaitsub("tune", "pca", done / "samples.h5", "-o", folder / "best.toml", "--search", "features=2,3", "-j1")
    gaitsub("report", done, "-o", folder / "page.html")
    gaitsub("evaluate", done / "features.h5", "--scores", folder / "scores.csv")
    kinds = {
        done / "results.json": "results",
        folder / "c/methods/lda/results.json": "results",
        folder / "c/comparison.json": "comparison",
        folder / "best.toml": "config",
        folder / "page.html": "page",
        folder / "scores.csv": "scores",
        done / "model.h5": None,
    }
    for form in ("png", "svg", "pdf"):
        gaitsub("show", done / "features.h5", "-o", folder / f"picture.{form}")
        kinds[folder / f"picture.{form}"] = "picture"
    return kinds


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_is_replaced_by_its_own_kind_alone(written, kind):
    for path, its_kind in written.items():
        if kind == its_kind:
            check_text_output(path, kind)
        else:
            with pytest.raises(DataError, match="exists and is not"):
                check_text_output(path, kind)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "text", [f"My notes on files {SIGNATURE}.", json.dumps({"note": SIGNATURE}), "{", "[1]"]
)
def test_a_user_s_file_is_kept_even_if_it_quotes_the_signature(kind, text):
    Path("mine").write_text(text, encoding="utf-8")
    with pytest.raises(DataError, match="exists and is not"):
        write_output(Path("mine"), kind, "new")
    assert Path("mine").read_text(encoding="utf-8") == text


def test_a_table_of_rates_is_no_submission():
    Path("rates.csv").write_bytes(b"method,rank1,rank5\nours,90,99\n")
    with pytest.raises(DataError, match="exists and is not"):
        check_text_output(Path("rates.csv"), "submission")
    for _ in range(2):
        write_output(Path("entry.csv"), "submission", "videoId,rank1,rank2\na,1,2\n")


def test_an_input_is_kept_and_an_empty_file_is_not():
    Path("empty").touch()
    with pytest.raises(DataError, match="also an input"):
        write_output(Path("empty"), "page", "new", [Path("empty").absolute()])
    write_output(Path("empty"), "page", "Zoë\n\udce9")
    assert Path("empty").read_bytes() == "Zoë\n\\udce9".encode()


# Places that cannot be written.


@pytest.mark.parametrize("command", ["preprocess", "run"])
def test_an_output_under_a_file_is_refused(command, tree):
    Path("notes").write_bytes(b"mine")
    assert "notes is a file, not a folder" in refused(command, tree, "-o", "notes/deep/out")


@posix
@pytest.mark.parametrize("output", ["loop", "loop/samples.h5"])
def test_a_loop_of_links_is_refused(output, tree):
    Path("loop").symlink_to("loop")
    assert "loop of symbolic links" in refused("preprocess", tree, "-o", output)


def test_a_file_is_replaced_once_its_reader_has_closed_it():
    Path("out").write_bytes(b"old")
    with Path("out").open("rb") as reader:
        closing = threading.Timer(0.3, reader.close)
        closing.start()
        replace(Path("out"))
        closing.join()
    assert Path("out").read_bytes() == b"new"


def test_a_file_that_stays_open_on_windows_is_named(monkeypatch):
    def in_use(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    if sys.platform != "win32":
        monkeypatch.setattr(files, "WAITS_FOR_READERS", True)
        monkeypatch.setattr(Path, "replace", in_use)
    monkeypatch.setattr(files, "PATIENCE", 0.1)
    Path("out").write_bytes(b"old")
    with Path("out").open("rb"), pytest.raises(WriteError, match=r"^out: .* open in a program"):
        replace(Path("out"))
    assert Path("out").read_bytes() == b"old"
    assert os.listdir() == ["out"]


# Several files at once, and temporary data.


def test_a_failure_publishes_nothing_and_names_the_user_s_path():
    with (
        pytest.raises(WriteError, match=r"^out.b: cannot be written: No space"),
        publishing(Path("out"), ["a", "b"]) as staging,
    ):
        replace(staging / "a")
        with replacing(staging / "b"):
            raise OSError(errno.ENOSPC, "No space")
    assert os.listdir() == []


def test_a_folder_that_was_half_replaced_does_not_look_finished(monkeypatch):
    def fail_on_b(finished, target):
        if target.match("out/deep/b"):
            raise OSError(errno.EIO, "Input/output error")
        finished.replace(target)

    names = ["a", "deep/b", "finished"]
    publish(Path("out"), names)
    assert all(Path("out", name).is_file() for name in names)
    monkeypatch.setattr(atomic, "replace_file", fail_on_b)
    with pytest.raises(WriteError):
        publish(Path("out"), names)
    assert sorted(os.listdir("out")) == ["a", "deep"]


def test_temporary_data_goes_beside_the_output_only_when_asked():
    with atomic.temporary_files_beside(Path("not/yet/samples.h5")), atomic.temporary_folder() as folder:
        assert folder.parent.samefile(".")
        assert atomic.temporary_place().samefile(".")
        (folder / "frame").touch()
    assert os.listdir() == []
    assert atomic.temporary_place() is None
    with atomic.temporary_folder() as folder:
        assert folder.parent.samefile(tempfile.gettempdir())
        atomic.discard_unfinished()
        assert not folder.exists()


# Permissions.


def replace(path):
    with replacing(path) as partial:
        partial.write_bytes(b"new")


def publish(folder, names):
    with publishing(folder, names) as staging:
        for name in names:
            replace(staging / name)


@pytest.fixture(params=["alone", "last of several"])
def rewrite(request):
    if request.param == "alone":
        return replace
    return lambda path: publish(path.parent, ["other", path.name])


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@posix
def test_scratch_files_and_folders_are_private():
    with (
        replacing(Path("a")),
        scratch(Path("b")),
        publishing(Path("."), ["c"]) as staging,
        atomic.temporary_files_beside(Path("d")),
        atomic.temporary_folder(),
    ):
        assert sorted(mode(path) for path in Path().iterdir()) == [0o600, 0o700, 0o700, 0o700]
        (staging / "c").touch()


@posix
def test_a_new_file_has_the_usual_mode(rewrite):
    old_mask = os.umask(0o027)
    try:
        rewrite(Path("new/out"))
    finally:
        os.umask(old_mask)
    assert mode("new/out") == 0o640
    assert mode("new") == 0o750


@posix
def test_mode_owner_and_group_are_kept_through_a_link(rewrite):
    Path("real").write_bytes(b"old")
    Path("real").chmod(0o640)
    Path("out").symlink_to("real")
    is_root = os.geteuid() == 0
    owners = (1234, 5678) if is_root else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    os.chown("real", *owners)
    rewrite(Path("out"))
    assert Path("real").read_bytes() == b"new"
    assert mode("real") == 0o640
    assert (os.stat("real").st_uid, os.stat("real").st_gid) == owners


@posix
def test_run_keeps_the_mode_of_every_file(done, tree):
    shutil.copytree(done, "out")
    for path in Path("out").iterdir():
        path.chmod(0o600)
    gaitsub("run", tree, "-o", "out", "--method", "pca", "-j1")
    assert [mode(path) for path in Path("out").iterdir()] == [0o600] * 4


def acl_for_reader(user):
    """As Linux stores "the owner may read and write, `user` may read, and the group and others may not"."""
    nobody = 0xFFFFFFFF
    entries = [(0x01, 6, nobody), (0x02, 4, user), (0x04, 0, nobody), (0x10, 4, nobody), (0x20, 0, nobody)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)


ACL = "system.posix_acl_access"


@linux
def test_an_acl_is_kept_and_the_folder_s_reaches_only_new_files(rewrite):
    for name in ("plain", "shared"):
        Path(name).touch(0o640)
    os.setxattr("shared", ACL, acl_for_reader(1234))
    os.setxattr(".", "system.posix_acl_default", acl_for_reader(4321))
    for name in ("plain", "shared", "new"):
        rewrite(Path(name))
    assert ACL not in os.listxattr("plain")
    assert os.getxattr("shared", ACL) == acl_for_reader(1234)
    assert os.getxattr("new", ACL) == acl_for_reader(4321)


@posix
@pytest.mark.parametrize(("before", "after"), [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_nobody_gains_access_if_the_group_cannot_be_kept(before, after, monkeypatch):
    def not_permitted(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    Path("out").touch()
    Path("out").chmod(before)
    groups = [5678] if os.geteuid() == 0 else set(os.getgroups()) - {os.stat("out").st_gid}
    if not groups:
        pytest.skip("the user is in one group only")
    os.chown("out", -1, max(groups))
    monkeypatch.setattr(os, "chown", not_permitted)
    replace(Path("out"))
    assert mode("out") == after
