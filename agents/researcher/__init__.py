"""The Researcher finds out what there is to write from, and reads it."""
