"""Reading one text, outside any stream."""

from pds_stream.errors import PdsError
from pds_stream.reading.parser import parse_documents
from pds_stream.reading.reader import Reader
from pds_stream.records.events import MAX_TEXT_CHARACTERS, Document
from pds_stream.records.readings import Reading
from pds_stream.settings.engine import Settings


def extract(text: str, settings: Settings | None = None, *, title: str | None = None) -> Reading:
    """The text's places, claims, document graph, topics and features."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise PdsError(
            f"The text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}."
        )
    settings = settings or Settings()
    document = Document(text=text, title=title)
    (parse,) = parse_documents([document], settings)
    return Reader(settings).read(document, parse).reading
