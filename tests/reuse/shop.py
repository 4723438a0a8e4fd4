"""A small piece whose every word is known, written from a price sheet that a test can change."""

import re
from pathlib import Path

import agency

PRICES = """# Ledgerly prices

## Starter

The Starter plan costs $9 a month. It covers 3 users and sends invoices by email.

## Pro

The Pro plan costs $29 a month. It covers 12 users and exports to any accountant.
Phone support comes with the Pro plan on weekdays.

## Refunds

Customers can ask for a refund within 30 days. The money goes back to the same card.
"""
TITLE = "Ledgerly Pro for $29"
PIECE = """Bookkeeping need not eat your evenings. Pro, at $29 a month, buys them back.

## Starting small

Starter is $9 a month {Starter plan costs}. Invoices go out by email {by email}.

A refund can be had within 30 days {refund within}.

## Growing at $29 a month

Pro is $29 a month {Pro plan costs}. Up to 12 users can share it {12 users}.

Phone support is there on weekdays {Phone support}.
"""
HEADINGS = re.findall(r"## (.*)", PIECE)


def citing(text):
    """A reply in which {some words} becomes the mark of the passage that holds them."""

    def reply(asked):
        def mark(words):
            return "".join([f"[{id_}]" for id_, passage in asked.evidence.items() if words[1] in passage][:1])

        return re.sub(r"\{([^{}\"]*)\}", mark, text)

    return reply


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


class Shop:
    def __init__(self, provider):
        self.provider = provider
        self.prices = Path("docs/prices.md").absolute()
        self.prices.parent.mkdir()
        self.prices.write_text(PRICES, encoding="utf-8")

    def write(self, piece=PIECE, topic="What Ledgerly costs", scripts=None, **options):
        sections = [{"heading": heading, "queries": ["plan refund support"]} for heading in HEADINGS]
        scripts = {
            "Outline": {"title": TITLE, "angle": "", "sections": sections},
            "prose": citing(piece),
            "Edited": {
                "fixes": [],
                "search_title": "Ledgerly plans",
                "description": "Pro is $29 a month, and Starter $9.",
            },
            "Resized": {"fixes": []},
            **(scripts or {}),
        }
        before = self.provider.scripts
        self.provider.scripts = before | scripts
        options = {
            "sources": self.prices.parent,
            "words": 210,
            "sections": 2,
            "front_matter": True,
            **options,
        }
        self.path = Path(agency.run(topic, **options).path)
        self.provider.scripts = before
        self.provider.asked.clear()
        return self.text

    @property
    def text(self):
        return self.path.read_text(encoding="utf-8")

    def plan(self, *changes, **whole):
        self.provider.scripts["Changes"] = {"changes": list(changes), **whole}
