"""Bounded memories."""


def remember[Key, Value](window: dict[Key, Value], key: Key, value: Value, size: int) -> None:
    """Makes the entry the newest, and drops the oldest past `size`."""
    window.pop(key, None)
    window[key] = value
    if len(window) > size:
        del window[next(iter(window))]
