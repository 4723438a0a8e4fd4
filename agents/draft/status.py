"""Every move of a section from one status to another. The router reads the status, and nothing else."""

from agents.state import Complaint, Section
from agents.text.words import count_words


def to_split(section: Section) -> Section:
    return {**section, "status": "pending"}


def to_read(section: Section) -> Section:
    return {**section, "status": "planned"}


def to_write(section: Section, evidence: list[str]) -> Section:
    return {**section, "evidence": evidence, "parts": [], "status": "ready"}


def to_rewrite(section: Section, note: str) -> Section:
    """To the note, and at its present length."""
    words = count_words(section["text"])
    return {**section, "note": note, "status": "ready", "sent_back": True, "repairs": 0, "words": words}


def to_check(section: Section, text: str) -> Section:
    return {**section, "text": text, "status": "drafted"}


def to_extend(section: Section) -> Section:
    return {**section, "status": "extend", "top_ups": section["top_ups"] + 1}


def filled(section: Section) -> Section:
    """There is nothing to add to it."""
    return {**section, "filled": True}


def may_be_repaired(section: Section) -> bool:
    # Each rewrite damages what was right, and a second round saves little.
    return not section["repairs"]


def to_repair(section: Section, complaints: list[Complaint]) -> Section:
    return {**section, "complaints": complaints, "status": "returned"}


def edited(section: Section, text: str) -> Section:
    """By the user."""
    return {**section, "text": text, "status": "edited" if text.strip() else "done"}


def done(section: Section) -> Section:
    return {**section, "complaints": [], "status": "done"}
