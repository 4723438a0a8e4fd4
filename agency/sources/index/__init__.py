"""A search index over documents, shared by all threads."""
