"""Staleness is checking again: code finds the sentences that lie near a change, and the judge rules."""
