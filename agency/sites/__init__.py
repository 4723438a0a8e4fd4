"""WordPress and Ghost: sending drafts and pictures, reading posts, and changing sentences in them."""
