"""Many threads from one file, here or on workers."""
