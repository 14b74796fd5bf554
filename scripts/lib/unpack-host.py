"""Copies the Node tree out of a deepseek-harness-runtime-bin executable. Usage: unpack-host.py EXECUTABLE FOLDER"""

import json
import mmap
import struct
import sys
from pathlib import Path


def asset(image: mmap.mmap, name: bytes) -> tuple[int, int]:
    """The start and size of an asset of a single-executable Node application."""
    label = struct.pack("<Q", len(name)) + name
    found = image.find(label)
    if found < 0:
        sys.exit(f"the executable has no asset {name.decode()}")
    at = found + len(label)
    return at + 8, struct.unpack_from("<Q", image, at)[0]


def unpack(image: mmap.mmap, folder: Path) -> None:
    at, size = asset(image, b"__pkg_manifest__")
    manifest = json.loads(image[at : at + size])
    archive, _ = asset(image, b"__pkg_archive__")
    entry = manifest["entrypoint"].removeprefix("/snapshot")
    root = (entry.split("/node_modules/")[0] if "/node_modules/" in entry else entry.rpartition("/")[0]) + "/"
    for path, (start, size) in manifest["offsets"].items():
        if not path.startswith(root) or ".." in path.split("/"):
            continue
        content = image[archive + start : archive + start + size]
        target = folder / path.removeprefix(root).lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
        if content.startswith(b"\x7fELF"):
            target.chmod(0o755)


if __name__ == "__main__":
    executable, folder = sys.argv[1:]
    with open(executable, "rb") as file:
        unpack(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), Path(folder))
