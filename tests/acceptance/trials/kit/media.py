"""Images and a document."""

import random
import struct
import zlib


def png(width: int = 8, padding: int = 0) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0)) + chunk(
        b"tEXt", b"k\0" + b"x" * padding
    )
    return (
        b"\x89PNG\r\n\x1a\n"
        + head
        + chunk(b"IDAT", zlib.compress(bytes(width + 1)))
        + chunk(b"IEND", b"")
    )


def noisy_png(size: int, seed: int = 1) -> bytes:
    """A PNG with that many bytes that cannot be compressed."""
    plain, end = png(), -12
    chunk = b"noIs" + random.Random(seed).randbytes(size)
    return (
        plain[:end]
        + struct.pack(">I", size)
        + chunk
        + struct.pack(">I", zlib.crc32(chunk))
        + plain[end:]
    )


PNG = png(padding=300)
PDF = (
    b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<< /Type /Catalog >>\nendobj\ntrailer\n<< /Root 1 0 R "
    b">>\n%%EOF\n"
)
