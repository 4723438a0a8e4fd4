"""Sends a piece to a WordPress or Ghost site as a draft."""
