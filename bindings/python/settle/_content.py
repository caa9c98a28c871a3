"""What a prompt or a tool's result is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from ._data import Dialect, Members

MediaType: TypeAlias = Literal[
    "image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"
]


@dataclass(frozen=True)
class Media:
    """An image or a PDF that is at a provider or on the web. Bytes need no wrapper."""

    members: Members

    @classmethod
    def url(cls, url: str, type: MediaType | None = None) -> Self:
        """For the provider to fetch. It needs a `type` unless it ends in `.png` or the like."""
        return cls({"url": url, "type": type})

    @classmethod
    def file(cls, id: str, type: MediaType, dialect: Dialect) -> Self:
        """A file that was uploaded to the provider that speaks `dialect`."""
        return cls({"file_id": id, "type": type, "dialect": dialect})


Bytes: TypeAlias = bytes | bytearray | memoryview
Part: TypeAlias = str | Bytes | Media
"""Text; the bytes of an image, a PDF or a text file; or media that is elsewhere."""
Content: TypeAlias = Part | Sequence[Part]
"""One part, or several in order."""
