"""Writes the GGUF format, in which llama.cpp reads a model."""

import struct
from collections.abc import Mapping, Sequence

Tensor = tuple[list[int], bytes]  # its shape, and its 32-bit floats

ALIGN = 32
U32, F32, STRING, ARRAY, I32 = 4, 6, 8, 9, 5


def encode(kind: int, value: object) -> bytes:
    if kind == STRING:
        return struct.pack("<Q", len(str(value).encode())) + str(value).encode()
    return struct.pack({U32: "<I", F32: "<f", I32: "<i"}[kind], value)


def field(key: str, kind: int, value: object) -> bytes:
    if isinstance(value, list):
        body = struct.pack("<IIQ", ARRAY, kind, len(value)) + b"".join(
            encode(kind, item) for item in value
        )
    else:
        body = struct.pack("<I", kind) + encode(kind, value)
    return encode(STRING, key) + body


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGN)


def pack(fields: Sequence[bytes], tensors: Mapping[str, Tensor]) -> bytes:
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(fields)) + b"".join(fields)
    body = b""
    for name, (shape, data) in tensors.items():
        header += encode(STRING, name + ".weight") + struct.pack(
            f"<I{len(shape)}QIQ", len(shape), *shape, 0, len(body)
        )
        body += padded(data)
    return padded(header) + body
