"""Reading users' files and modules, and writing results so that nothing is lost or half done."""

import importlib
import os
import re
import shutil
import sys
import tomllib
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer
import locket

from corrnet_abm.errors import InputError

STAGING = ".corrnet-draft"  # ends the name of the hidden folder in which a result is put together
_CLAIMED = ContextVar("claimed", default=frozenset[Path]())


class TakenError(InputError):
    """A place for results holds something else, or another process is writing to it."""


class Kind(NamedTuple):
    """A kind of file or folder that this package writes, and how to recognise one."""

    name: str
    mark: str  # text that is found near either end of the file, or of the folder's manifest
    manifest: str = ""
    optional: tuple[str, ...] = ()  # names in the folder that only some such results have

    def fits(self, path: Path) -> bool:
        if not (path := path / self.manifest).is_file():
            return False
        with path.open("rb") as file:
            start = file.read(100_000)
            file.seek(max(path.stat().st_size - 100_000, 0))
            return self.mark.encode() in start + file.read()


def folder_kind(command: str, *optional: str) -> Kind:
    return Kind(f"folder of corrnet {command}", '"corrnet-abm":', f"{command}.json", optional)


ANY_FILE = Kind("file", "")  # for the files inside a folder that is ours
RUN = folder_kind("run")
REPORT = Kind("corrnet report", '<div class="brand">corrnet</div>')
FIT_REPORT = Kind("report of corrnet fit", "<title>The growth rule, fitted to")
FITTED_SCENARIO = Kind("scenario from corrnet fit", "# growth.recidivism_rate: 95% interval")


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of a file saved as UTF-8, UTF-16 or cp1252, or in the `encoding` that is named."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f'{name} cannot be read with `encoding="{encoding}"`: {error}.'
            ) from None
    # The library judges a sample by how odd it looks, and a ledger full of euro signs looks odd.
    # With no sample to speak of, and no limit on oddness, it goes by whether the bytes fit.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, threshold=100
    ).best()
    if match is None:
        raise InputError(
            f"{name} does not look like text in UTF-8, UTF-16 or cp1252. Save it as UTF-8, or, for "
            "a table, name its `encoding`."
        )
    return str(match)


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        return tomllib.loads(decode(path.read_bytes(), str(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def import_named(reference: str) -> Any:
    """What `module:name` stands for. The module may be a file in the working folder."""
    module, _, name = reference.partition(":")
    if "" not in sys.path:
        sys.path.append("")
    try:
        return getattr(importlib.import_module(module.removesuffix(".py")), name)
    except Exception as error:
        raise InputError(f'Cannot load "{reference}": {error}.') from error


def numbered(name: str) -> Iterator[str]:
    """`name`, `name-2`, `name-3`, ..."""
    return chain([name], (f"{name}-{number}" for number in count(2)))


def unused_name(name: str, taken: Container[str]) -> str:
    return next(each for each in numbered(name) if each not in taken)


def default_folders(label: str) -> Iterator[Path]:
    """Where results may go when the user names no place, in order of preference."""
    return (Path("runs", name) for name in numbered(re.sub(r"\W+", "-", label)[:60]))


def is_occupied(path: Path) -> bool:
    """Whether a path holds something. An empty folder does not."""
    if path.is_dir():
        return any(not each.name.endswith(STAGING) for each in path.iterdir())
    return path.exists()


@contextmanager
def claimed(path: Path, kind: Kind, overwrite: bool = False) -> Iterator[Path]:
    """Hold a place for results against other processes, once it is known to be free and writable.

    Claim it before long work, and write to it with `staged` while the claim lasts.
    """
    _require_free(path, kind, overwrite)
    with ExitStack() as stack:
        if (target := path.resolve()) not in _CLAIMED.get():
            _sweep_up(target.parent)
            try:
                _staging(target).mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}.") from None
            try:
                stack.enter_context(_locked(target))
            except (locket.LockError, FileNotFoundError):  # Its holder may be removing the lock.
                raise TakenError(f"{path} is in use by another process.") from None
            stack.callback(_CLAIMED.reset, _CLAIMED.set(_CLAIMED.get() | {target}))
            _require_free(path, kind, overwrite)  # Another process may have just finished.
        yield path


@contextmanager
def claimed_folder(out: Path | None, label: str, kind: Kind, overwrite: bool) -> Iterator[Path]:
    """Claim `out`, or without it the first default folder that is free."""
    with ExitStack() as stack:
        if out:
            yield stack.enter_context(claimed(out, kind, overwrite))
            return
        for folder in default_folders(label):
            with suppress(TakenError):
                stack.enter_context(claimed(folder, kind))
                break
        yield folder


@contextmanager
def staged(path: Path, kind: Kind, overwrite: bool = False) -> Iterator[Path]:
    """Yield a path to write a file or folder to, which becomes `path` only if all goes well."""
    with claimed(path, kind, overwrite):
        target = path.resolve()
        new, old = _staging(target) / "work/new", _staging(target) / "work/old"
        _reset(target)
        new.parent.mkdir()
        yield new
        _require_free(path, kind, overwrite)
        if target.is_dir():
            _copy_users_files(target, new, kind)
            target.rename(old)
        new.replace(target)


def write_text(path: Path, text: str, kind: Kind, overwrite: bool = False) -> None:
    """Write a file that appears whole or not at all."""
    with staged(path, kind, overwrite) as draft:
        draft.write_text(text, encoding="utf-8")


def _require_free(path: Path, kind: Kind, overwrite: bool) -> None:
    """Even when asked to overwrite, replace only earlier results of the same kind."""
    if path.resolve() in (Path.cwd(), *Path.cwd().parents) or os.path.ismount(path):
        raise TakenError(f"{path} itself cannot be replaced. Name a new place inside it.")
    if is_occupied(path) if kind.manifest else path.exists():
        if not kind.fits(path):
            raise TakenError(f"{path} already exists, and is not a {kind.name}. Name a new place.")
        if not overwrite:
            raise TakenError(
                f"{path} already exists. Choose another name, or pass `overwrite=True`."
            )
    if path.exists() and not os.access(path, os.W_OK):
        raise TakenError(f"Cannot write {path}: it is read-only.")


def _staging(target: Path) -> Path:
    return target.with_name(f".{target.name}{STAGING}")


@contextmanager
def _locked(target: Path) -> Iterator[None]:
    """Hold the staging folder, and then remove it. The system frees a killed process's lock."""
    staging = _staging(target)
    with locket.lock_file(str(staging / "lock"), timeout=0):
        try:
            _reset(target)
            (staging / "work").mkdir()
            yield
        finally:
            _reset(target)
            with suppress(OSError):
                (staging / "lock").unlink()
                staging.rmdir()


def _reset(target: Path) -> None:
    """Delete a draft. Old results that were moved aside, but not replaced, go back first."""
    work = _staging(target) / "work"
    if (work / "old").exists() and (work / "new").exists():
        (work / "old").rename(target)
    shutil.rmtree(work, ignore_errors=True)


def _sweep_up(folder: Path) -> None:
    """Remove the staging folders that killed processes left."""
    for work in folder.glob(f".*{STAGING}/work"):
        target = folder / work.parent.name[1:].removesuffix(STAGING)
        with suppress(locket.LockError, OSError), _locked(target):
            pass


def _copy_users_files(old: Path, new: Path, kind: Kind) -> None:
    """What a user has put beside the old results stays."""

    def ours(folder: str, names: list[str]) -> list[str]:
        place = Path(folder).relative_to(old)
        return [name for name in names if (new / place / name).is_file() or name in kind.optional]

    shutil.copytree(old, new, ignore=ours, dirs_exist_ok=True, symlinks=True)
