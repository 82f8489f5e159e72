"""What the daemon stores in Kafka is wrapped with a format version and a checksum."""

import struct
import zlib

import msgspec

from pds_stream.errors import Damaged, PdsError

VERSION = 1
_MAGIC = b"PDS"
_CHECKSUM = struct.Struct(">I")  # Covers the version too, so damage never looks like an upgrade.
_VERSION = struct.Struct(">H")


def seal(value: object) -> bytes:
    body = _VERSION.pack(VERSION) + msgspec.msgpack.encode(value)
    return _MAGIC + _CHECKSUM.pack(zlib.crc32(body)) + body


def unseal[Value](data: bytes | None, kind: type[Value]) -> Value:
    view, start = memoryview(data or b""), len(_MAGIC) + _CHECKSUM.size
    body = view[start:]
    if len(body) < _VERSION.size or view[:start] != _MAGIC + _CHECKSUM.pack(zlib.crc32(body)):
        raise Damaged("its checksum does not match")
    (version,) = _VERSION.unpack_from(body)
    if version > VERSION:
        raise PdsError(
            f"Kafka holds data in format {version}, and this release reads up to {VERSION}. "
            "Upgrade pds-stream."
        )
    try:
        return msgspec.msgpack.decode(body[_VERSION.size :], type=kind)
    except msgspec.DecodeError as error:
        raise Damaged(str(error)) from None


def intact[Value](data: bytes | None, kind: type[Value]) -> Value | None:
    """None for damage. A newer format still raises: it must not pass for nothing."""
    try:
        return unseal(data, kind)
    except Damaged:
        return None
