"""Writing files so that a failure never loses what was there."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qrbm.errors import InputError

StrPath = str | os.PathLike[str]


def check_output(path: StrPath, suffixes: Collection[str] = (), inputs: Iterable[StrPath] = ()) -> Path:
    """Refuse, before any work is done, a path that cannot be written or that is one of `inputs`."""
    target = Path(path)
    if suffixes and target.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {target}: the name must end in {', '.join(suffixes)}")
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {target}: it is not a regular file")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise InputError(f"cannot write {target}: it is the input; choose another name")
    try:
        tempfile.TemporaryFile(dir=target.resolve().parent).close()
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error
    return target


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` only if the block succeeds."""
    target = Path(path).resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".qrbm-") as folder:
            scratch = Path(folder, Path(path).name)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def check_outputs(source: StrPath, *outputs: tuple[StrPath | None, Collection[str]]) -> None:
    """`check_output` for each path that is given, with its suffixes. No two may be the same file."""
    targets = [
        check_output(path, suffixes, [source]).resolve() for path, suffixes in outputs if path is not None
    ]
    for target in targets:
        if targets.count(target) > 1:
            raise InputError(f"cannot write {target} twice; give each output its own name")
