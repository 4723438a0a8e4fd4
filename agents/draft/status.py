"""Every move of a section from one status to another. The router reads the status, and nothing else."""

from agents.state import Complaint, Section
from agents.text.words import count_words

MOST_REPAIRS = 2


def to_split(section: Section) -> Section:
    return {**section, "status": "pending"}


def to_read(section: Section) -> Section:
    return {**section, "status": "planned"}


def to_write(section: Section, evidence: list[str]) -> Section:
    return {**section, "evidence": evidence, "status": "ready"}


def to_rewrite(section: Section, note: str) -> Section:
    """To the note, and at its present length."""
    words = count_words(section["text"])
    return {**section, "note": note, "status": "ready", "sent_back": True, "repairs": 0, "words": words}


def to_check(section: Section, text: str) -> Section:
    return {**section, "text": text, "status": "drafted"}


def may_be_repaired(section: Section) -> bool:
    # One round after a rewrite keeps a revision to a handful of calls.
    return section["repairs"] < (1 if section["sent_back"] else MOST_REPAIRS)


def to_repair(section: Section, complaints: list[Complaint]) -> Section:
    return {**section, "complaints": complaints, "status": "returned"}


def edited(section: Section, text: str) -> Section:
    """By the user."""
    return {**section, "text": text, "status": "edited" if text.strip() else "done"}


def done(section: Section) -> Section:
    return {**section, "complaints": [], "status": "done"}
