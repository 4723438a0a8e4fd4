"""Models and their providers: which to use, how to pace them, and what they cost."""
