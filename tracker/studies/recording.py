"""A mapping that notes what is asked of it.

That is how a problem's hyperparameters and options are known without being declared: a name that
is given but never asked for is a mistake, and one that a model never asks for cannot affect it.
"""

import copy
import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from runners import ModelError
from tracker.datasets.cells import looks_numeric


class Recording(Mapping[str, Any]):
    """A value of None counts as not given. Asking for a `withheld` name is an error.

    Attributes:
        used: each name asked for → the value that it got, or None if that is not plain JSON.
        changed: the part of `used` that is given, and differs from the reader's default.
        listed: whether the reader went through the names, so that any new one may matter.
    """

    def __init__(self, given: Mapping[str, Any], withheld: Collection[str] = ()) -> None:
        self._withheld = withheld
        self._given = {name: value for name, value in given.items() if value is not None}
        self.used: dict[str, Any] = {}
        self.changed: dict[str, Any] = {}
        self.listed = False

    def get(self, name: str, default: Any = None) -> Any:
        plain = _plain(default)
        given = self._given.get(name)
        if isinstance(given, str) and type(default) in (int, float) and looks_numeric(given):
            raise ModelError(
                f"{name} is the text {given!r}. Write a number, as in {name} = {default}."
            )
        differs = name in self._given and (plain is None or _plain(self._given[name]) != plain)
        if differs or name in self._withheld:
            return self[name]
        if name in self._given:
            self.used[name] = plain
        elif self.used.setdefault(name, plain) != plain:
            self.used[name] = None  # It has two defaults, and no one value stands for both.
        return default

    def __getitem__(self, name: str) -> Any:
        if name in self._withheld:
            raise ModelError(
                f"The hyperparameter {name} is read only at some parameter values, so the run's "
                "identity misses it. Read it once, in the function that builds the model."
            )
        if name not in self._given:
            self.used[name] = None  # Its absence matters, so no default may stand in for it.
            raise KeyError(name)
        self.used[name] = self.changed[name] = _plain(self._given[name])
        return copy.deepcopy(self._given[name])

    def __iter__(self) -> Iterator[str]:
        self.listed = True
        return iter(self._given)

    def __len__(self) -> int:
        self.listed = True
        return len(self._given)


def _plain(value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False, default=lambda item: item.tolist()))
    except (AttributeError, TypeError, ValueError):
        return None
