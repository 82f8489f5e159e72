"""A program that reads a PDF on standard input and prints its text, under a memory limit."""

import sys
from contextlib import suppress

import msgspec

MAX_MEMORY_BYTES = 600_000_000
MAX_PAGES = 2_000
_MAX_CHARACTERS = 4_000_000


class Extracted(msgspec.Struct):
    pages: list[str] = []
    title: str = ""
    created: str = ""
    problem: str | None = None


def _extract(content: bytes) -> Extracted:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(content)
        if len(pdf) > MAX_PAGES:
            return Extracted(problem=f"the PDF has more than the limit of {MAX_PAGES:,} pages")
        pages, size = [], 0
        for page in pdf:
            pages.append(page.get_textpage().get_text_range())
            page.close()
            if (size := size + len(pages[-1])) > _MAX_CHARACTERS:
                break  # Already too long for an event, which the caller reports.
    except pypdfium2.PdfiumError as error:
        return Extracted(problem=f"not a readable PDF: {error}")
    title = created = ""
    with suppress(UnicodeError):
        created = pdf.get_metadata_value("CreationDate")
        title = pdf.get_metadata_value("Title")
    return Extracted(pages, title, created)


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    sys.stdout.buffer.write(msgspec.json.encode(_extract(sys.stdin.buffer.read())))
