"""PDF files, from words on a page to paragraphs and tables."""
