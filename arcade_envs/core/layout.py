"""Names for the entries of a state observation, so that no code holds a bare index."""


class Layout:
    def __init__(self) -> None:
        self.meanings: dict[str, str] = {}

    def add(self, name: str, meaning: str, count: int = 1) -> int:
        """Append `count` entries, numbered at the `{}` in `name`, and return the index of the first."""
        first = len(self.meanings)
        self.meanings.update({name.format(number): meaning for number in range(count)})
        if len(self.meanings) != first + count:
            raise ValueError(f"observation names must differ, and {name!r} repeats")
        return first
