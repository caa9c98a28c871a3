"""Arguments as the extension takes them. The library checks them, and rejects unknown ones."""

import json
from collections.abc import Mapping

from ._content import Bytes, Content, Media, Part
from ._data import Members
from ._errors import UsageError


def encode_text(text: str) -> bytes:
    """As UTF-8, with U+FFFD for a lone surrogate, which an undecodable file name can have."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _as_dict(value: object) -> Members:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it has a {type(value).__name__}")


def encode_json(value: object) -> bytes:
    try:
        return encode_text(json.dumps(value, ensure_ascii=False, allow_nan=False, default=_as_dict))
    except (TypeError, ValueError) as error:
        raise UsageError(f"an argument cannot be written as JSON: {error}") from None


class Encoder:
    """Gathers the bytes that a request refers to, so that none of them passes through JSON."""

    def __init__(self) -> None:
        self._blobs: list[bytes] = []

    def blob(self, data: str | Bytes) -> int:
        """Give the index by which the JSON names these bytes."""
        self._blobs.append(encode_text(data) if isinstance(data, str) else bytes(data))
        return len(self._blobs) - 1

    def parts(self, content: Content) -> list[Members]:
        parts = content if isinstance(content, list | tuple) else [content]
        return [self._part(part) for part in parts]

    def _part(self, part: object) -> Members:
        if not isinstance(part, Part):
            raise UsageError(f"each part must be a str, bytes or Media, not {type(part).__name__}")
        if isinstance(part, Media):
            return part.members
        return {"text" if isinstance(part, str) else "bytes": self.blob(part)}

    def finish(self, members: Mapping[str, object]) -> tuple[bytes, ...]:
        return (encode_json(members), *self._blobs)
