"""Parameters as a user's function gets them."""

from collections.abc import Iterator, MutableMapping
from typing import Any

from runners.arrays import Parameters


class Copies(dict[str, Any]):
    """A dict that copies each array when it is first read, so that its reader may write to it.

    Copying them all for each conditional prior would make a hierarchy quadratic in its size.
    """

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._shared = parameters

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        if name in self._shared and value is self._shared[name]:
            value = self[name] = value.copy()
        return value

    def __iter__(self) -> Iterator[str]:
        # With an iterator of its own, `**p`, `dict(p)` and `p.copy()` read through __getitem__.
        return super().__iter__()

    def pop(self, name: str, *default: Any) -> Any:
        self.get(name)
        return super().pop(name, *default)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    # A dict's own versions of these would hand out the shared arrays.
    get: Any = MutableMapping.get
    items: Any = MutableMapping.items
    values: Any = MutableMapping.values
    popitem: Any = MutableMapping.popitem
    setdefault: Any = MutableMapping.setdefault
