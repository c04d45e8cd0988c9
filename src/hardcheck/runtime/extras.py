"""Optional dependencies."""

from importlib import import_module
from typing import Any

from .errors import InputError


def import_extra(module: str, extra: str, package: str | None = None) -> Any:
    """Import a module that one of our extras provides, or say how to add it."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        package = package or module.partition(".")[0]
        raise InputError(
            f'this needs {package}, which is not installed. Run `pip install ".[{extra}]"` in hardcheck\'s folder, '
            f"or `pip install {package}`"
        ) from None
