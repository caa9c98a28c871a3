"""The trials, as their modules declare them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from support.rig import Rig

Play = Callable[..., None]


@dataclass(frozen=True)
class Trial:
    name: str  # GROUP/FUNCTION, or GROUP/FUNCTION/VARIANT
    function: Play
    arguments: tuple[Any, ...]
    is_alone: bool
    needs: str

    def play(self, rig: Rig) -> None:
        self.function(rig, *self.arguments)


TRIALS: list[Trial] = []


def trial(*variants: Any, alone: bool = False, needs: str = "") -> Callable[[Play], Play]:
    """Registers `play(rig)`, or `play(rig, variant)` once for each variant.

    A trial that is `alone` has the machine to itself. One that `needs` a folder of other people's
    recordings is skipped without it.
    """

    def register(play: Play) -> Play:
        group = play.__module__.removeprefix("trials.groups.").partition(".")[0]
        name = f"{group}/{play.__name__.replace('_', '-')}"
        TRIALS.extend(Trial(f"{name}/{each}", play, (each,), alone, needs) for each in variants)
        if not variants:
            TRIALS.append(Trial(name, play, (), alone, needs))
        return play

    return register
