"""A parsing process. It ends when its input does, so it cannot outlive its parent."""

import os
import signal
import sys
from typing import IO

import msgspec

from pds_stream.errors import PdsError
from pds_stream.reading.parser import parse_documents
from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings


def send(pipe: IO[bytes], value: object) -> None:
    data = msgspec.msgpack.encode(value)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(4))
    if not size or len(data := pipe.read(size)) < size:
        raise EOFError
    return data


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    settings = msgspec.msgpack.decode(receive(requests), type=Settings)
    parse_documents([Document(text="Ready.")], settings)
    send(replies, [])
    while True:
        documents = msgspec.msgpack.decode(receive(requests), type=list[Document])
        send(replies, parse_documents(documents, settings))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a library prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        _serve(sys.stdin.buffer, replies)
    except EOFError, OSError, PdsError:
        # The parent is gone, or it will meet the same error itself and report it.
        os._exit(0)
