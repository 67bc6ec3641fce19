"""Entries in the user's cache, each named by a digest of all that went into it."""

import hashlib
import zlib
from contextlib import suppress
from typing import TypeVar

import msgspec

from autograder.common.files import cache_folder, write_atomically

T = TypeVar("T")

# For each kind of entry, the newest ones are kept up to both limits.
MAX_ENTRIES = 500
MAX_BYTES = 500 * 2**20


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]


def load(name: str, kind: type[T]) -> T | None:
    """None if the entry is absent or damaged."""
    with suppress(OSError, msgspec.DecodeError):
        stored = memoryview((cache_folder() / name).read_bytes())
        content, checksum = stored[:-4], stored[-4:]
        if checksum == _checksum(name, content):
            return msgspec.msgpack.decode(content, type=kind)
    return None


def save(name: str, value: object) -> None:
    content = msgspec.msgpack.encode(value)
    with suppress(OSError):  # Without a cache, grading is only slower.
        path = cache_folder() / name
        write_atomically(path, content + _checksum(name, content))
        entries = {entry: entry.stat() for entry in path.parent.glob(f"*{path.suffix}")}
        size = 0
        for count, entry in enumerate(sorted(entries, key=lambda each: -entries[each].st_mtime)):
            if count >= MAX_ENTRIES or size > MAX_BYTES:
                entry.unlink()
            size += entries[entry].st_size


def _checksum(name: str, content: bytes | memoryview) -> bytes:
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(4, "big")
