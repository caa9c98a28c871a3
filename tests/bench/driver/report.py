"""Figures, their targets, and their Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain


@dataclass
class Figure:
    work: str
    ours: str
    peer: str
    value: float
    least: float | None = None
    most: float | None = None
    unit: str = "x"

    def target(self) -> str:
        if self.least is not None and self.least == self.most:
            return f"{self.least:g}{self.unit}"
        if self.least is not None:
            return f"≥ {round(self.least, 2):g}{self.unit}"
        return "" if self.most is None else f"≤ {self.most:g}{self.unit}"

    def holds(self) -> bool:
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )


@dataclass
class Timing:
    work: str
    small: str
    large: str


def scaled(value: float, units: dict[str, float]) -> str:
    """About three digits, in the first of the units that is no larger than the value."""
    name = next((name for name, unit in units.items() if value >= unit), list(units)[-1])
    value /= units[name]
    return f"{value:,.0f} {name}" if value >= 100 else f"{value:.3g} {name}"


def duration(seconds: float) -> str:
    return scaled(seconds, {"s": 1, "ms": 1e-3, "µs": 1e-6})


def size(count: float) -> str:
    return scaled(count, {"MB": 1e6, "kB": 1e3})


def speed(bytes_a_second: float) -> str:
    return scaled(bytes_a_second, {"MB/s": 1e6})


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_cells(*cells)
    print("|---" * len(cells) + "|")


def print_figures(rows: dict[str, Iterator[Figure]]) -> bool:
    """Print each figure as it is measured, and return whether every target holds."""
    all_hold = True
    if rows:
        print_head("Row", "Work", "settle", "Beside", "Figure", "Target", "Holds")
    for row, figures in rows.items():
        for index, figure in enumerate(figures):
            verdict = "yes" if figure.holds() else "**no**"
            print_cells(
                f"`{row}`" if index == 0 else "",
                figure.work,
                figure.ours,
                figure.peer,
                f"{round(figure.value, 2):g}{figure.unit}",
                figure.target(),
                verdict if figure.target() else "",
            )
            all_hold = all_hold and figure.holds()
    return all_hold


def print_timings(rows: list[Iterator[Timing]]) -> None:
    if rows:
        print_head("Command or call", "Small", "Large")
    for timing in chain(*rows):
        print_cells(f"`{timing.work}`", timing.small, timing.large)
