"""Reading users' files and modules, and writing results so that nothing is lost or half done."""

import importlib
import re
import secrets
import shutil
import sys
import tomllib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

import charset_normalizer

from corrnet_abm.errors import InputError


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of a file saved as UTF-8, UTF-16 or cp1252, or in the `encoding` that is named."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f'{name} cannot be read with `encoding="{encoding}"`: {error}.'
            ) from None
    # With a larger sample, the library takes UTF-8 that is full of euro signs for cp1252.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1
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


def is_occupied(path: Path) -> bool:
    """Whether a path holds something. An empty folder does not."""
    return path.exists() and (not path.is_dir() or any(path.iterdir()))


def require_unused(path: Path, overwrite: bool = False) -> None:
    if not overwrite and is_occupied(path):
        raise InputError(f"{path} already exists. Choose another name, or pass `overwrite=True`.")


def require_replaceable(folder: Path, manifest: str, overwrite: bool) -> None:
    """Even when asked to overwrite, replace only earlier results, and never other things."""
    if folder.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise InputError(f"{folder} is or holds the working folder. Name a new folder.")
    if is_occupied(folder) and not (folder / manifest).is_file():
        raise InputError(f"{folder} already exists, and holds other things. Name a new folder.")
    require_unused(folder, overwrite)


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name-2`, `name-3`, ... that is not taken."""
    numbered = (f"{name}-{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def results_folder(label: str) -> Path:
    """Where results go when the user names no place."""
    return Path("runs", re.sub(r"\W+", "-", label)[:60])


def unused_folder(label: str) -> Path:
    folder = results_folder(label)
    return folder.with_name(
        unused_name(folder.name, {path.name for path in folder.parent.glob("*")})
    )


@contextmanager
def staged(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a path to write a file or folder to, which becomes `path` only if all goes well."""
    require_unused(path, overwrite)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    staging.mkdir()
    try:
        yield staging / "new"
        require_unused(path, overwrite)
        if path.is_dir() and (staging / "new").is_dir():
            # What a user has put beside the old results stays.
            shutil.copytree(
                path,
                staging / "new",
                copy_function=_copy_if_absent,
                dirs_exist_ok=True,
                symlinks=True,
            )
            path.rename(staging / "old")
        (staging / "new").replace(path)
    finally:
        if (staging / "old").exists() and not path.exists():
            (staging / "old").rename(path)
        shutil.rmtree(staging)


def _copy_if_absent(source: str, target: str) -> None:
    if not Path(target).exists():
        shutil.copy2(source, target)


def write_text(path: Path, text: str, overwrite: bool = False) -> None:
    """Write a file that appears whole or not at all."""
    with staged(path, overwrite) as draft:
        draft.write_text(text, encoding="utf-8")
