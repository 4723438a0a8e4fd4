"""The Planner sizes up the brief, outlines the piece, and turns a request into changes."""
