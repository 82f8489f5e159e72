"""`pds-stream` with tripwires: an event whose id asks for it crashes the process that works on it.

An id is `STAGE-HOW-anything`. STAGE is reading or learning; HOW is dies, raises, dawdles,
lacksdisk or lacksmemory. Child processes import this module again, which arms them too.
"""

import os
import signal
import time
from functools import wraps
from pathlib import Path

from pds_stream.cli.app import main
from pds_stream.stream.fold import Teams
from pds_stream.stream.intake import Parser

DAWDLE_SECONDS = 9


def trip(stage, event):
    match event.id.split("-")[:2]:
        case [named, _] if named != stage:
            pass
        case [_, "dies"]:
            os._exit(3)
        case [_, "raises"]:
            raise ZeroDivisionError("sabotaged")
        case [_, "dawdles"]:
            time.sleep(DAWDLE_SECONDS)
        case [_, "lacksdisk"] if Path(event.note).exists():
            raise OSError("No space left on device")
        case [_, "lacksmemory"] if Path(event.note).exists():
            os.kill(os.getpid(), signal.SIGKILL)


@wraps(Parser.parse)
def parse(self, documents, original=Parser.parse):
    for document in documents:
        trip("reading", document)
    # The document with no id is the warm-up. Sparing it spares most tests the loading of spaCy.
    return original(self, documents) if documents[0].id else []


@wraps(Teams.fold)
def fold(self, entries, original=Teams.fold):
    folded = original(self, entries)  # First, so that a crash leaves the state dirty.
    for entry in entries:
        trip("learning", entry.event)
    return folded


Parser.parse, Teams.fold = parse, fold

if __name__ == "__main__":
    main()
