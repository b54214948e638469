"""The errors that users can act on. Each message is one line that names the cause and the next step."""

from importlib import import_module
from types import ModuleType


class QrbmError(Exception):
    """Base of every error that the command line prints as one line, with exit status 2."""


class InputError(QrbmError, ValueError):
    """Data or an option that cannot be used."""


class TooLargeError(InputError):
    """Input past a stated limit, or a circuit that its backend cannot hold."""


class BackendError(QrbmError, RuntimeError):
    """A simulator or a device did not run what it was sent."""


class MissingExtraError(QrbmError, ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module.partition('.')[0]}: install the '{extra}' extra, "
            f'with pip install ".[{extra}]" in the qrbm folder'
        ) from error
