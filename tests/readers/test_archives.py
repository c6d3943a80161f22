"""Whatever a member is called, it is unpacked as an ordinary file inside the scratch folder."""

import tarfile
import zipfile
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsub.errors import DataError
from gaitsub.readers.archives import Unpacker, member_name, plain_name
from gaitsub.readers.discover import discover
from tests.tools import walk, write_walk


def zipped(*names):
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in names:
            archive.writestr(name, b"x")
    return Path("a.zip")


@pytest.mark.parametrize(
    "name",
    [
        "C:/x.png",
        "C:x.png",
        "a/C:/x.png",
        r"\\host\share\x.png",
        "/x.png",
        "NUL.png",
        "a/com1 .png",
        "x:stream.png",
        "a./x.png",
    ],
)
def test_no_member_escapes_on_any_platform(name):
    target = Unpacker(Path("scratch")).unpack(zipped(name), "a.zip", 0)
    (written,) = [path for path in target.rglob("*") if path.is_file()]
    for part in written.relative_to(target).parts:
        assert ":" not in part and "\\" not in part and not part.endswith((".", " "))
        assert not PureWindowsPath(part).drive
        assert part.partition(".")[0].strip().lower() not in ("nul", "com1")


@given(st.text('conCONaux1 .:*"?\n'))
def test_names_come_back(name):
    assert member_name(plain_name(name)) == name


def test_labels_keep_the_members_own_names():
    source = discover(zipped("Con/walk-1/1.png", "Jr./walk-1/1.png"), Path("scratch"))
    assert [each.labels["subject"] for each in source.walks] == ["Con", "Jr."]


def test_utf_8_names_that_a_zip_does_not_mark():
    archive = zipped("ZoXX/walk-1/1.png")
    archive.write_bytes(archive.read_bytes().replace(b"ZoXX", "Zoë".encode()))
    assert discover(archive, Path("scratch")).walks[0].labels["subject"] == "Zoë"


def test_folders_that_some_file_systems_would_merge():
    with pytest.raises(DataError, match="Use one spelling"):
        discover(zipped("Ann/walk-1/1.png", "ann/walk-2/1.png"), Path("scratch"))


def linked(target):
    with tarfile.open("a.tar", "w") as archive:
        archive.add(write_walk("ann/walk-1", walk(1)[:1]))
        link = tarfile.TarInfo("ann/walk-1/002.png")
        link.type = tarfile.LNKTYPE
        link.linkname = target
        archive.addfile(link)
    return Path("a.tar")


def test_a_hard_link_is_a_copy():
    folder = discover(linked("ann/walk-1/001.png"), Path("scratch")).walks[0].content
    assert (folder / "002.png").read_bytes() == Path("ann/walk-1/001.png").read_bytes()


def test_a_dangling_hard_link():
    with pytest.raises(DataError, match=r"a.tar: .*002.png links to gone.png"):
        discover(linked("gone.png"), Path("scratch"))
