"""Shows Heddle to the OpenCL programs of a Python environment, beside the machine's other drivers.

The one thing that all OpenCL loaders understand is OCL_ICD_VENDORS: a folder, in place of their own,
of files that each name a driver. A wheel knows neither its own path nor the other drivers, so that
folder is made here. This runs at every start of Python, and so imports next to nothing.
"""

import os
import sys
import zlib

PREFIX = os.path.dirname(os.path.realpath(__file__))

_VARIABLE = "OCL_ICD_VENDORS"
_FOLDER_MARK = "heddle-vendors-"
_LIBRARY = "libheddle.so"


def register() -> None:
    """Adds Heddle to the drivers of this process and its children, unless the user has chosen them."""
    chosen = os.environ.get(_VARIABLE)
    # An inherited folder may be that of another environment, or of another machine of a cluster.
    if chosen and not os.path.basename(chosen.rstrip("/")).startswith(_FOLDER_MARK):
        return
    drivers = [*_other_drivers(), os.fsencode(os.path.join(PREFIX, "lib", _LIBRARY))]
    # Named after its contents, a folder never changes, and so processes and machines can share it.
    name = _FOLDER_MARK + format(zlib.crc32(b"\n".join(drivers)), "08x")
    for provide in (_provide_in_package, _provide_in_temporary):
        try:
            os.environ[_VARIABLE] = provide(name, drivers) + "/"  # Some loaders need the slash.
            return
        except OSError:
            continue


def _other_drivers() -> "list[bytes]":
    """Lists the drivers that the system's loader and conda's would load, but for other Heddles."""
    named = os.environ.get("OPENCL_VENDOR_PATH")
    defaults = [prefix + "/etc/OpenCL/vendors" for prefix in (sys.prefix, sys.base_prefix, "")]
    drivers = []
    for folder in [named] if named else defaults:
        for name in sorted(_list(folder)):
            driver = _first_line(os.path.join(folder, name)) if name.endswith(".icd") else b""
            if driver and driver not in drivers and os.path.basename(driver) != _LIBRARY.encode():
                drivers.append(driver)
    return drivers


def _list(folder: str) -> "list[str]":
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _first_line(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.readline().strip()
    except OSError:
        return b""


def _missing_files(folder: str, drivers: "list[bytes]") -> "dict[str, bytes]":
    files = {os.path.join(folder, f"{i}.icd"): driver for i, driver in enumerate(drivers)}
    return {path: driver for path, driver in files.items() if _first_line(path) != driver}


def _write(files: "dict[str, bytes]") -> None:
    for path, driver in files.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        # Another process may be reading the folder, or writing the same file.
        draft = f"{path}.{os.urandom(8).hex()}"
        try:
            with open(draft, "wb") as file:
                file.write(driver + b"\n")
            os.replace(draft, path)
        finally:
            if os.path.exists(draft):
                os.remove(draft)


def _provide_in_package(name: str, drivers: "list[bytes]") -> str:
    """Keeps the folder in the package, and lists its files among those that pip removes."""
    folder = os.path.join(PREFIX, name)
    missing = _missing_files(folder, drivers)
    if missing:
        site = os.path.dirname(PREFIX)
        infos = [n for n in _list(site) if n.startswith("heddle_cl-") and n.endswith(".dist-info")]
        if len(infos) != 1 or os.stat(PREFIX).st_uid != os.geteuid():
            raise PermissionError("the package's owner could not remove the files")
        with open(os.path.join(site, infos[0], "RECORD"), "a+b") as record:
            record.seek(0)
            listed = record.readlines()  # An earlier start may have listed files that it could not write.
            lines = [os.fsencode(os.path.relpath(path, site)) + b",,\n" for path in missing]
            record.writelines(line for line in lines if line not in listed)
        _write(missing)
    return folder


def _provide_in_temporary(name: str, drivers: "list[bytes]") -> str:
    """Serves an environment that is read-only, or another user's."""
    parent = os.path.abspath(os.path.join(os.environ.get("TMPDIR") or "/tmp", f"heddle-{os.geteuid()}"))
    os.makedirs(parent, mode=0o700, exist_ok=True)
    status = os.lstat(parent)
    if status.st_uid != os.geteuid() or status.st_mode & 0o022:
        raise PermissionError("others could choose the libraries that this process loads")
    folder = os.path.join(parent, name)
    _write(_missing_files(folder, drivers))
    return folder
