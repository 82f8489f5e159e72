"""Bounded memories: what keeps a team's state from growing with its history."""

from collections import OrderedDict, deque
from collections.abc import Iterable
from hashlib import blake2b


class Recent[Key, Value](OrderedDict[Key, Value]):
    """A mapping that keeps the `size` entries put last."""

    def __init__(self, size: int, entries: Iterable[tuple[Key, Value]] = ()) -> None:
        super().__init__(entries)
        self.size = size

    def put(self, key: Key, value: Value) -> Value:
        self[key] = value
        self.move_to_end(key)
        while len(self) > self.size:
            self.popitem(last=False)
        return value


class SeenIds:
    """The last `size` ids, as 64-bit digests: small, and naming nobody."""

    def __init__(self, size: int, packed: bytes = b"") -> None:
        self._size = size
        self._order = deque(packed[start : start + 8] for start in range(0, len(packed), 8))
        self._digests = set(self._order)

    def admit(self, id_: str) -> bool:
        """Record the id, and say whether it is new."""
        digest = blake2b(id_.encode(), digest_size=8).digest()
        if digest in self._digests:
            return False
        self._digests.add(digest)
        self._order.append(digest)
        while len(self._order) > self._size:
            self._digests.remove(self._order.popleft())
        return True

    def pack(self) -> bytes:
        return b"".join(self._order)
