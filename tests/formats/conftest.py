import pytest

from pds_stream.formats.inputs import InputOptions, read_events


@pytest.fixture
def read(tmp_path):
    """Save content under a name, and read it as any command would."""

    def run(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_events([str(path)], InputOptions(**options)))

    return run


@pytest.fixture
def pdf_of():
    """A one-page PDF that draws these lines, or with this deflated content."""

    def make(*lines, deflated=None):
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        content = deflated or f"BT /F1 11 Tf 14 TL 50 750 Td {shown} ET".encode()
        packing = b"/Filter /FlateDecode" if deflated else b""
        objects = [
            b"<< /Type /Catalog /Pages 2 0 R >>",
            b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources "
            b"<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
            b"<< /Length %d %s >>\nstream\n%s\nendstream" % (len(content), packing, content),
            b"<< /Title (Update 3) /CreationDate (D:20131110100000+08'00') >>",
        ]
        file, table = b"%PDF-1.4\n", b""
        for number, body in enumerate(objects, 1):
            table += b"%010d 00000 n \n" % len(file)
            file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
        trailer = b"trailer\n<< /Size 6 /Root 1 0 R /Info 5 0 R >>\nstartxref\n%d\n" % len(file)
        return file + b"xref\n0 6\n0000000000 65535 f \n" + table + trailer + b"%%EOF\n"

    return make
