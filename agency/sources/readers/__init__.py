"""One reader for each type of file. Each gives a title and blocks, or raises `SourceError`."""
