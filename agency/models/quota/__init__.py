"""Keeping within a plan's limits."""
