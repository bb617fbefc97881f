"""Functions that are imported when first called, so that naming a problem stays quick."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any


def deferred(reference: str, caption: str = "") -> Callable[..., Any]:
    """`deferred("quasar.catalogue:load")` stands for that function of this package."""

    def call(*arguments: Any) -> Any:
        return resolve_name(f"{__package__}.{reference}")(*arguments)

    call.__doc__ = caption
    return call
