"""The errors that konkyo raises on purpose."""

import importlib
from types import ModuleType


class KonkyoError(Exception):
    """Something that the caller can put right; the message says what."""


class InputError(KonkyoError, ValueError):
    """A text, file or option that cannot be used."""


class BundleError(KonkyoError):
    """A model bundle that is missing, damaged or too new."""


class DeviceError(KonkyoError):
    """The device that was asked for does not work."""


class Cancelled(KonkyoError):
    """A long call that was stopped through its `cancel` event."""


class MissingExtraError(KonkyoError, ImportError):
    """An optional dependency that is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module of an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'this needs the {extra} extra ({error}); in konkyo\'s folder, run: pip install ".[{extra}]"'
        ) from error
