"""Gives each need a supply of its own: mana to the symbols of a cost, or card types to cards."""

from collections.abc import Collection, Sequence


def match(needs: Sequence[Sequence[str]], supplies: Sequence[Collection[str]]) -> dict[int, str] | None:
    """What some of the supplies, by index, serve as, such that each need gets one of the things that it lists."""
    served: dict[int, int] = {}

    def place(need: int, tried: set[int]) -> bool:
        for index, supply in enumerate(supplies):
            if index not in tried and any(thing in supply for thing in needs[need]):
                tried.add(index)
                if index not in served or place(served[index], tried):
                    served[index] = need
                    return True
        return False

    if not all(place(need, set()) for need in range(len(needs))):
        return None
    return {index: next(thing for thing in needs[need] if thing in supplies[index]) for index, need in served.items()}
