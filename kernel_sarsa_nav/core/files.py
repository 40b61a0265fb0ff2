"""Reading users' text files, and writing files that are never seen half-written."""

import errno
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO

import yaml

from kernel_sarsa_nav.core.errors import InputError

MAX_SETTINGS_BYTES = 1_000_000


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a UTF-8 file, with or without a byte order mark."""
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


class _Loader(yaml.CSafeLoader):
    """YAML without the two habits by which PyYAML would misread a file in silence."""

    def construct_decimal(self, node: yaml.ScalarNode) -> int | str:
        """YAML 1.1 reads 010 as 8 and 1:30 as 90."""
        try:
            return int(node.value)
        except ValueError:
            return str(node.value)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML keeps the last of two equal keys, which would hide an edit to the first."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_decimal)


class _TextLoader(_Loader):
    """Leaves values as they were typed, so that a place called 007, no or 1.10 keeps its name."""


for _kind in ("bool", "int", "float", "timestamp"):
    yaml.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.construct_yaml_str, _TextLoader)


def yaml_documents(text: str, path: Path, as_text: bool = False) -> list[Any]:
    """The documents of a YAML file that are not empty. With `as_text`, values are text or None."""
    if "\xa0" in text:  # no-break spaces, as copied from a web page, are no spaces to YAML
        text = re.sub(r"(?m)(?:^|(?<=[:,-]))[ \xa0]+", lambda gap: " " * len(gap[0]), text)
    try:
        documents = yaml.load_all(text, _TextLoader if as_text else _Loader)
        return [document for document in documents if document is not None]
    except (yaml.YAMLError, ValueError) as error:  # ValueError: a date such as 2024-13-01
        problem = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InputError(f"{path} is not valid YAML: {problem}") from error


def yaml_mapping(text: str, path: Path) -> dict[str, Any]:
    """The one mapping in the text of a settings file."""
    documents = yaml_documents(text, path)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InputError(f"{path} must hold one set of 'name: value' lines")
    return documents[0]


def read_yaml_mapping(path: Path) -> dict[str, Any]:
    """A settings file: one YAML mapping."""
    return yaml_mapping(read_text(path, MAX_SETTINGS_BYTES), path)


def spare_name(path: Path, tag: str) -> Path:
    """NAME.tag.EXT beside `path`, with a number after the tag if that is taken."""
    tags = chain([tag], (f"{tag}{number}" for number in count(2)))
    names = (path.with_name(f"{path.stem}.{each}{path.suffix}") for each in tags)
    return next(name for name in names if not name.exists())


def check_writable(path: Path) -> None:
    """Raise InputError unless `atomic_write` could write `path` now. It leaves nothing behind."""
    path = path.expanduser()
    with _writing(path):
        with suppress(FileNotFoundError):
            path.stat()  # fails for a name that is too long, a loop of links, a file as a folder
            if path.is_dir():
                raise InputError(f"{path} is a folder; name a file")
            if not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, "it is read-only")
            if not path.is_file():
                return
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only once it is whole and on disk.

    A symbolic link is followed, and a file keeps its mode and, where allowed, its owner.
    """
    check_writable(path := path.expanduser())
    with _writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name[:40]}.{uuid.uuid4().hex[:8]}.partial")
        try:
            with partial.open("wb") as stream:
                with suppress(OSError):  # it is new, another user's, or on a disk without modes
                    shutil.copymode(target, partial)
                    os.chown(partial, target.stat().st_uid, target.stat().st_gid)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
