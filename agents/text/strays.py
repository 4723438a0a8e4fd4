"""Citation marks that a model put in code, where a reader would copy them along with it."""

import re
from collections.abc import Collection

from agents.text.cites import cited_ids, strip_cites, tidy_cites, with_cites
from agents.text.code import code_spans
from agents.text.layout import rewrite, sentences

_MARKS = r"(?:[\[【]E\d{1,5}(?:†[^\]】\n]{0,40}|(?: ?[,;–-] ?E\d{1,5}){1,20})?[\]】] ?){1,20}(?<! )"
_ON_A_FENCE = re.compile(rf"^([ \t>]*)((?:`{{3,}}|~{{3,}})[\w+#-]*) *({_MARKS})\.?[ \t]*$", re.M)
# A comment that holds nothing but marks goes with them.
_IN_CODE = re.compile(
    rf"(?<![ \t])[ \t]*(?:(?:#|--|//) ?(?i:see |sources?: ?)?{_MARKS}$|/\* ?{_MARKS} ?\*/|<!-- ?{_MARKS} ?-->"
    rf"|(?P<mark>{_MARKS}))",
    re.M,
)
_ID = re.compile(r"E\d+")


def out_of_code(markdown: str, sent: Collection[str] = ()) -> str:
    """Move each mark to just after its inline code, or to the sentence that introduces its block.

    `table[E1]` is code, unless E1 is among the passages that were `sent`.
    """
    if not _ID.search(markdown):
        return markdown
    # A mark on a closing fence would keep the block open.
    text = _ON_A_FENCE.sub(r"\1\2\n\1\3", markdown)
    return _out_of_inline_code(_out_of_blocks(text, sent), sent)


def _out_of_blocks(text: str, sent: Collection[str]) -> str:
    units = sentences(text)
    changes: dict[int, str | None] = {}
    moved: dict[int, list[str]] = {}
    lead_in, is_after_code = None, False
    for index, unit in enumerate(units):
        if unit.kind == "code":
            changes[index], ids = _unmarked(unit.raw, sent)
        elif is_after_code and (ids := _only_marks(unit.raw)):
            changes[index] = None
        else:
            lead_in, ids = index if unit.kind in ("prose", "item") else None, []
        is_after_code = unit.kind == "code"
        if ids and lead_in is not None:
            moved.setdefault(lead_in, []).extend(ids)
    for index, ids in moved.items():
        tidy = tidy_cites(units[index].raw)
        changes[index] = with_cites(tidy, [*cited_ids(tidy), *ids])
    return rewrite(text, changes)


def _out_of_inline_code(text: str, sent: Collection[str]) -> str:
    pieces, at = [], 0
    for start, end in code_spans(text):
        code, ids = _unmarked(text[start:end], sent)
        marks = "".join(f"[{id_}]" for id_ in ids)
        pieces += [text[at:start], f"{code} {marks}" if ids and code.strip("` ") else marks or code]
        at = end
    return "".join(pieces) + text[at:]


def _only_marks(text: str) -> list[str]:
    tidy = tidy_cites(text)
    return (
        list(cited_ids(tidy)) if re.fullmatch(r"(?i)\W*(?:(?:see|sources?)\W*)?", strip_cites(tidy)) else []
    )


def _unmarked(code: str, sent: Collection[str]) -> tuple[str, list[str]]:
    ids: list[str] = []

    def taken_out(found: re.Match[str]) -> str:
        own = _ID.findall(found[0])
        is_an_index = found["mark"] == found[0] and re.match(
            r"[\w\])]\[", found.string[max(0, found.start() - 1) : found.start() + 1]
        )
        if is_an_index and own[0] not in sent:
            return found[0]
        ids.extend(own)
        return ""

    lines = ((line, _IN_CODE.sub(taken_out, line)) for line in code.split("\n"))
    return "\n".join(now for line, now in lines if now == line or now.strip(" \t>")), ids
