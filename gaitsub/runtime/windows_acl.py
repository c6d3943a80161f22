"""Access control lists on Windows, for which Python has no calls.

Failures are ignored: FAT has no such lists, and a network share may keep them to itself.
"""

import ctypes
import sys
from pathlib import Path

DACL = 4  # DACL_SECURITY_INFORMATION: the part of a security descriptor that grants access
LARGEST_DESCRIPTOR = 1 << 17  # bytes; a list holds at most 64 KiB
# Nothing inherited, and full access for the system, administrators and the owner, as Python's mkdir(0o700).
PRIVATE = "D:P(A;;FA;;;SY)(A;;FA;;;BA)(A;;FA;;;OW)"
SDDL_REVISION = 1

if sys.platform == "win32":
    _security = ctypes.WinDLL("advapi32")
    _kernel = ctypes.WinDLL("kernel32")


def make_private(path: Path) -> None:
    if sys.platform == "win32":
        descriptor = ctypes.c_void_p()
        parse = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
        if parse(PRIVATE, SDDL_REVISION, ctypes.byref(descriptor), None):
            _security.SetFileSecurityW(str(path), DACL, descriptor)
            _kernel.LocalFree(descriptor)


def copy_acl(model: Path, path: Path) -> None:
    if sys.platform == "win32":
        descriptor = ctypes.create_string_buffer(LARGEST_DESCRIPTOR)
        length = ctypes.c_ulong()
        if _security.GetFileSecurityW(str(model), DACL, descriptor, len(descriptor), ctypes.byref(length)):
            _security.SetFileSecurityW(str(path), DACL, descriptor)
