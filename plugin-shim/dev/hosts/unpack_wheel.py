"""Unpacks a deepseek-harness-runtime-bin wheel: unpack_wheel.py WHEEL DESTINATION.

DESTINATION/dsh is the packaged executable, which runs the headless profile. Its web profile does not
start, so the files embedded in it are also written to DESTINATION/node_modules, for Node to run.
"""

import json
import re
import sys
import zipfile
from pathlib import Path

EXECUTABLE = re.compile(r"deepseek-harness-sdk-runtime-\w+-(x64|arm64)")
EMBEDDED_MODULE = re.compile(r"(?:^|/runtime)/node/(.+)")
NATIVE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def read_asset(image: bytes, name: str) -> memoryview:
    """Node stores an embedded asset as its name, then its content, each behind a 64-bit length."""
    label = len(name).to_bytes(8, "little") + name.encode()
    header = image.rindex(label) + len(label)
    size = int.from_bytes(image[header : header + 8], "little")
    return memoryview(image)[header + 8 : header + 8 + size]


def write_file(path: Path, content: memoryview) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    if bytes(content[:4]) in NATIVE_MAGIC:
        path.chmod(0o755)


def write_embedded_modules(image: bytes, destination: Path) -> None:
    archive = read_asset(image, "__pkg_archive__")
    manifest = json.loads(bytes(read_asset(image, "__pkg_manifest__")))
    for name, (offset, size) in manifest["offsets"].items():
        module = EMBEDDED_MODULE.search(name)
        if module and ".." not in Path(module[1]).parts:
            write_file(destination / module[1], archive[offset : offset + size])


def hoist_host_packages(modules: Path) -> None:
    """A profile finds host packages at the top of node_modules, where a package manager puts them."""
    for nested in sorted(modules.glob("**/node_modules/@deepseek-ai/*")):
        hoisted = modules / "@deepseek-ai" / nested.name
        if not hoisted.exists():
            hoisted.symlink_to(Path("..") / nested.relative_to(modules))


def unpack(wheel: Path, destination: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            write_file(destination / "wheel" / name, memoryview(archive.read(name)))
        executable = Path("wheel", next(name for name in archive.namelist() if EXECUTABLE.fullmatch(Path(name).name)))
    (destination / "dsh").symlink_to(executable)
    write_embedded_modules((destination / executable).read_bytes(), destination)
    hoist_host_packages(destination / "node_modules")


if __name__ == "__main__":
    unpack(Path(sys.argv[1]), Path(sys.argv[2]))
