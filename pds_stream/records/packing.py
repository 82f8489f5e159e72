"""Typed state to bytes and back: MessagePack, with numpy arrays, and never pickle."""

from io import BytesIO
from typing import Any

import msgspec


def pack(state: object) -> bytes:
    return msgspec.msgpack.encode(state, enc_hook=_save_array)


def unpack[State](data: bytes, kind: type[State]) -> State:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_load_array)


def _save_array(array: Any) -> bytes:
    import numpy as np

    if not isinstance(array, np.ndarray):
        raise NotImplementedError(f"{type(array).__name__} cannot be stored")
    np.save(buffer := BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


def _load_array(_kind: type, data: bytes) -> Any:
    import numpy as np

    return np.load(BytesIO(data), allow_pickle=False)
