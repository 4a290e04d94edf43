"""Seeded choices."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def some(self, values: Sequence[T], at_most: int = 2) -> list[T]:
        """One or more distinct values."""
        return self.sample(values, self.randint(1, min(at_most, len(values))))

    def several(self, make: Callable[[], T]) -> list[T]:
        """Usually one."""
        return [make() for _ in range(self.weighted({1: 6, 2: 3, 3: 1}))]

    def maybe(self, probability: float, **fields: T) -> dict[str, T]:
        """Each field by itself is present with this probability."""
        return {name: value for name, value in fields.items() if self.chance(probability)}
