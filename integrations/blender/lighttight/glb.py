"""Just enough of the .glb container to patch Blender's export, and to read the meshes that `infer` adds to it."""

import json
import struct
from pathlib import Path
from typing import Any

Json = dict[str, Any]

_HEADER = struct.Struct("<4sIII4s")  # the file's magic, version and size; the JSON chunk's size and type
_CHUNK_HEADER_SIZE = 8


def read(path: Path) -> tuple[Json, bytes]:
    """Gives the JSON, and all that follows it. Raises ValueError if it is no .glb file."""
    with path.open("rb") as file:
        magic, _, _, size, _ = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        if magic != b"glTF":
            raise ValueError(f"{path} is no .glb file")
        return json.loads(file.read(size)), file.read()


def write(path: Path, root: Json, rest: bytes) -> None:
    text = json.dumps(root, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.writelines(
            (_HEADER.pack(b"glTF", 2, _HEADER.size + len(text) + len(rest), len(text), b"JSON"), text, rest)
        )


def triples(root: Json, rest: bytes, accessor: int, code: str) -> list[tuple[Any, ...]]:
    """Reads an accessor that fills its buffer view, by threes. `code` is the `struct` module's for one number."""
    view = root["bufferViews"][root["accessors"][accessor]["bufferView"]]
    start = _CHUNK_HEADER_SIZE + view["byteOffset"]
    return list(struct.iter_unpack(f"<3{code}", rest[start : start + view["byteLength"]]))
