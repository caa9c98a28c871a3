"""Keys and AWS credentials that are functions, since they expire."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeAlias

from ._data import Members
from ._errors import UsageError

Resolve: TypeAlias = Callable[[Any], Awaitable[Any]]


class Credentials:
    """A function's place is taken by a stand-in key. So the library decides, as for any key, which
    models share it and in which header it goes, and the request hook puts the real key there."""

    def __init__(self, inherited: "Credentials | None" = None) -> None:
        self._keys: dict[str, Callable[[], object]] = dict(inherited._keys) if inherited else {}
        self._aws: Callable[[], object] | None = inherited._aws if inherited else None

    @property
    def needs_hook(self) -> bool:
        return bool(self._keys or self._aws)

    def encode_model(self, model: object) -> Any:
        if not isinstance(model, Mapping):
            return model
        members = dict(model)
        if callable(members.get("api_key")):
            stand_in = secrets.token_hex(16)
            self._keys[stand_in] = members["api_key"]
            members["api_key"] = stand_in
        if callable(members.get("aws_credentials")):
            self._aws = members.pop("aws_credentials")
        return members

    async def renew(self, sent: dict[str, str], resolve: Resolve) -> Members:
        """Give the members of the request hook's answer that renew a request's credentials."""
        for stand_in, get_key in self._keys.items():
            for name, value in sent.items():
                if stand_in in value:
                    key = await resolve(get_key())
                    if not isinstance(key, str) or not key:
                        raise UsageError("the api_key function gave no key")
                    return {"headers": {name: value.replace(stand_in, key)}}
        return {"headers": {}, "aws_credentials": self._aws and await resolve(self._aws())}
