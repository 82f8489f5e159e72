"""Reports in plain text and Markdown."""

import re
from collections.abc import Iterator

from pds_stream.formats.documents import tidy
from pds_stream.formats.file_reports import file_report
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import Source, decode
from pds_stream.formats.times import TimeReader
from pds_stream.records.events import MAX_EVENT_BYTES

_FRONT_MATTER = re.compile(r"\s*---\s*\n((?:(?:[\w-]+:.*|[ \t-].*|)\n){1,100}?)---[ \t]*\n")
_FIELD = re.compile(r"""^(title|date|source|url|incident): *["']?(.*?)["']? *$""", re.I | re.M)
_HEADING = re.compile(r"\s*# ")


def read_text(source: Source, options: InputOptions) -> Iterator[Item]:
    yield file_report(source, decode(source.read(MAX_EVENT_BYTES), options.encoding), options)


def read_markdown(source: Source, options: InputOptions) -> Iterator[Item]:
    from pds_stream.formats.markup import markdown_text

    markdown = "\n".join(decode(source.read(MAX_EVENT_BYTES), options.encoding).splitlines())
    fields = {}
    if front := _FRONT_MATTER.match(markdown):
        fields = {name.lower(): value for name, value in _FIELD.findall(front[1])}
        markdown = markdown[front.end() :]
    text = tidy(markdown_text(markdown))
    if _HEADING.match(markdown):
        fields.setdefault("title", text.partition("\n")[0])
    time = TimeReader(options).read(date) if (date := fields.pop("date", "")) else None
    yield file_report(source, text, options, time, **fields)
