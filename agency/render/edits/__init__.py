"""Reading a user's version of a piece back, and comparing two versions."""
