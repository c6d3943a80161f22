"""Who may read a file: its mode, owner, group and access control list (ACL).

The extended ACLs of macOS are not handled.
"""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from gaitsub.runtime import windows_acl

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
LINUX_ACL = "system.posix_acl_access"  # the extended attribute that holds it


def create_private_file(path: Path) -> None:
    path.touch(PRIVATE_FILE, exist_ok=False)
    windows_acl.make_private(path)


def create_private_folder(path: Path) -> None:
    path.mkdir(PRIVATE_FOLDER)


def copy_permissions(model: Path, path: Path) -> None:
    """Open `path`, which nobody else can reach yet, to those who may use `model` and to no others."""
    if sys.platform == "win32":
        windows_acl.copy_acl(model, path)
    else:
        wanted = model.stat()
        mode = stat.S_IMODE(wanted.st_mode)
        acl = _read_acl(model)

        # A user may choose among their own groups, but only root may give a file away.
        with suppress(OSError):
            os.chown(path, -1, wanted.st_gid)
        with suppress(OSError):
            os.chown(path, wanted.st_uid, -1)

        if path.stat().st_gid != wanted.st_gid:
            mode = _mode_for_another_group(mode, had_acl=acl is not None)
            acl = None
        _write_acl(path, acl)
        if stat.S_IMODE(path.stat().st_mode) != mode:  # FAT has one mode for all, and refuses changes
            path.chmod(mode)


def _mode_for_another_group(mode: int, had_acl: bool) -> int:
    """People move between "group" and "others", so both classes get only what both had."""
    owner = mode & stat.S_IRWXU
    if had_acl:  # it may have shut out someone by name
        return owner
    group = (mode & stat.S_IRWXG) >> 3
    others = mode & stat.S_IRWXO
    common = group & others
    return owner | common << 3 | common


def _read_acl(path: Path) -> bytes | None:
    if sys.platform == "linux":
        try:
            return os.getxattr(path, LINUX_ACL)
        except OSError as error:
            if error.errno not in (errno.ENODATA, errno.ENOTSUP):
                raise
    return None


def _write_acl(path: Path, acl: bytes | None) -> None:
    if sys.platform == "linux":
        if acl is not None:
            os.setxattr(path, LINUX_ACL, acl)
        elif _read_acl(path) is not None:  # inherited from the folder
            os.removexattr(path, LINUX_ACL)
