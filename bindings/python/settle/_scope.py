"""What is under way on a conversation or a history, so that it can all be stopped."""

import weakref
from typing import Protocol

from ._errors import UsageError


class Activity(Protocol):
    def cancel(self) -> None: ...
    def interrupt(self) -> None: ...
    async def close(self) -> None: ...


class Scope:
    def __init__(self, noun: str, parent: "Scope | None" = None) -> None:
        self._noun = noun
        self._parent = parent
        self._is_closed = False
        # A WeakSet cannot be listed while another thread adds to it, and a plain set can.
        self._activities: set[weakref.ref[Activity]] = set()

    def require_open(self) -> None:
        if self._is_closed:
            raise UsageError(f"the {self._noun} is closed")
        if self._parent:
            self._parent.require_open()

    def add(self, activity: Activity) -> None:
        self._activities.add(weakref.ref(activity, self._activities.discard))
        if self._parent:
            self._parent.add(activity)
        self.require_open()

    def activities(self) -> list[Activity]:
        return [each for reference in self._activities.copy() if (each := reference())]

    async def close(self) -> None:
        self._is_closed = True
        activities = self.activities()
        for each in activities:
            each.cancel()
        for each in activities:
            await each.close()
