"""The Planner sizes up the brief, outlines the piece, and turns a request into changes."""

from agents.planner.planning import plan

__all__ = ["plan"]
