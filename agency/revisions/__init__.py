"""Coming back to a finished piece: a turn of revision, a Word review, and its sources as they are now."""
