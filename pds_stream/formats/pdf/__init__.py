"""PDF files, which hold words at positions and know nothing of paragraphs or tables."""
