"""Pieces for the tests, about a town library that does not exist."""

from dataclasses import replace

from agency.render.piece import Claim, Cut, Part, Piece, Report
from agents.ports import Passage

GUIDE = "https://www.example.org/guide_(2)"
PASSAGES = {
    "E1": Passage("The library lends 40 kinds of tool.", GUIDE, "Borrower's guide", "Tools"),
    "E2": Passage("A loan lasts seven days.", GUIDE, "Borrower's guide", "Tools", position=1),
    "E3": Passage(
        "Repairs cost the library 900 euros.", "/home/me/private/annual_report.pdf", "Accounts", page=3
    ),
    "E4": Passage("Members renew online.", GUIDE, "Borrower's guide", "Renewals"),
    "E5": Passage("The workshop opens on Saturdays.", "https://example.com/hours", "Opening hours"),
}


def part(id_, heading, text, **changes):
    return replace(Part(id_, heading, 2, text, False, (), ()), **changes)


def piece(*parts, **changes):
    whole = Piece(
        title="Borrow a drill",
        description="What a tool library lends.",
        language="en",
        citations="numbered",
        parts=parts or PARTS,
        passages=PASSAGES,
        report=Report(claims=6, matched=5, judged=1, repaired=2, cut=1, flagged=0, copied=0.04),
        warnings=(),
        draft=False,
        front_matter=False,
    )
    return replace(whole, **changes)


def saying(text, **changes):
    return piece(part("a", "", text), **changes)


PARTS = (
    part(
        "open",
        "",
        "Why buy a drill? Repairs cost the library 900 euros [E3].",
        claims=(
            Claim("Why buy a drill?", "no_claim", "", ()),
            Claim("Repairs cost the library 900 euros.", "supported", "code", ("E3",)),
        ),
    ),
    part(
        "loans",
        "Loans",
        "There are 40 kinds of tool [E1]. You keep one for a week [E2]. Both rules are firm [E1][E2].\n\n"
        "- Renew online [E4].\n- Bring it back **clean**.",
        claims=(Claim("You keep one for a week.", "supported", "judge", ("E2",)),),
        cuts=(Cut("Nobody has ever lost a tool.", "No passage says so."),),
    ),
    part("visit", "Visiting", ""),
    part(
        "hours",
        "Hours",
        "Come on a Saturday [E5][E3].\n\n```sh\n# not a heading\necho a[1] [E1] <b>\n```",
        level=3,
    ),
)
