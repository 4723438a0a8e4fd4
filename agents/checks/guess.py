"""What shared words say of a claim, when there is no judge to read it."""

from collections.abc import Collection, Sequence

from agents.checks.claims import PlacedClaim
from agents.checks.queries import complaint
from agents.checks.record import PassageRecord
from agents.checks.wording import Atoms, atoms, groups, pattern, wording
from agents.piece.types import Verdict

CLOSE = 0.7
"""With this share of its terms in one sentence of a passage, it nearly repeats that sentence."""
ENOUGH = 0.5
FEWEST_TERMS = 4


def guess(claim: PlacedClaim, given: PassageRecord, said: Collection[Atoms]) -> Verdict:
    """`said` has the sentences of its text."""
    if claim.is_copy:
        # Whatever the text leaves out may have been a denial.
        is_complete = all(atoms(sentence) in said for sentence in claim.sequel)
        return {"ruling": "supported", "by": "code" if is_complete else "guess"}
    is_label = claim.role in ("heading", "code", "picture")
    # A small number may count the piece's own tips or steps.
    doubted = [q for q in claim.unanswered if not (q.figure and q.is_slight)]
    if reason := complaint(doubted):
        return {"ruling": "unsupported", "by": "code", "reason": reason}
    if is_label or claim.is_unsourced:
        return {"ruling": "no_claim", "by": "code"}
    backing = [*claim.backers, *claim.nearby[:2], given]
    if reason := _distortion(claim, backing):
        return {"ruling": "unsupported", "by": "guess", "reason": reason}
    is_open = claim.text.rstrip("*_\"'”» ").endswith(tuple("?？؟:：!！"))
    # A few words are a transition, unless they speak of something in the sources.
    is_slight = len(claim.terms) < FEWEST_TERMS - bool(claim.nearby)
    if not claim.backers and (is_open or is_slight):
        return {"ruling": "no_claim", "by": "guess"}
    if claim.share(*backing) > ENOUGH:
        return {"ruling": "supported", "by": "guess"}
    reason = "much of it is not in its passage" if claim.backers else "no passage says this"
    return {"ruling": "unsupported", "by": "guess", "reason": reason}


def _distortion(claim: PlacedClaim, records: Sequence[PassageRecord]) -> str:
    """How it departs from a passage's sentence that it nearly repeats, if it seems to."""
    own = ((*r.closest(claim.terms), r) for r in records if r.language == claim.language)
    shared, index, record = max(own, key=lambda each: each[0], default=(0, 0, None))
    if not record or not shared or shared < CLOSE * len(claim.terms):
        return ""
    change = _change(wording(claim.text, claim.language), record.wordings[index], claim.language)
    return change and f'{change}, where the passage says "{" ".join(record.sentences[index].split())}"'


def _change(ours: Sequence[str], theirs: Sequence[str], language: str) -> str:
    added, dropped = set(ours) - set(theirs), set(theirs) - set(ours)
    for group in map(set, groups("opposites", language)):
        if group & added and group & dropped:
            return f'it says "{min(group & added)}"'
    if len(added) + len(dropped) > max(4, len(ours) / 3):
        return ""
    negation = pattern("negation", language)
    if len({sum(bool(negation.fullmatch(word)) for word in side) for side in (ours, theirs)}) > 1:
        return "a negation differs"
    if all(any(word[0].isdigit() for word in side) for side in (added, dropped)):
        return "a number differs"
    moved = [i for i, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other]
    is_swap = moved and sorted(ours) == sorted(theirs) and set(ours[moved[0] + 1 : moved[-1]]) - {"and", "or"}
    return "it swaps words" if is_swap else ""
