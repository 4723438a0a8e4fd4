"""One file for a few commands that belong together. Importing it adds them to the app."""
