"""Whether a piece has its keyword where a search engine looks, and not all over."""

from agents.brief import traits
from agents.piece.walk import blocks_in, length, sentences_in
from agents.state import AgencyState
from agents.text.words import terms, tokens

OPENING_TERMS = 70
WORDS_A_USE = 80
ALWAYS_FINE = 4


def keyword_warnings(state: AgencyState) -> list[str]:
    brief = state["brief"]
    keyword, language = brief["keyword"], brief["language"]
    if not keyword or traits(brief["format"]).posts:
        return []
    reduced = terms if terms(keyword, language) else tokens
    wanted = reduced(keyword, language)
    piece = state["piece"]
    body = reduced(" ".join(s["text"] for s in sentences_in(blocks_in(piece["sections"]))), language)
    places = {
        "the title": [reduced(piece["title"]["text"], language)],
        "the opening": [body[:OPENING_TERMS]],
        "the headings": [reduced(s["heading"]["text"], language) for s in piece["sections"][1:]],
    }
    lacking = [
        name for name, texts in places.items() if texts and not any({*wanted} <= {*text} for text in texts)
    ]
    listed = " and ".join(filter(None, [", ".join(lacking[:-1]), *lacking[-1:]]))
    warnings = [f"The keyword “{keyword}” is missing from {listed}."] if lacking else []
    uses = sum(body[at : at + len(wanted)] == wanted for at in range(len(body)))
    # A single word is most often the subject's name, which nothing can stand in for.
    if len(wanted) > 1 and uses > max(ALWAYS_FINE, length(piece) / WORDS_A_USE):
        warnings.append(f"The keyword “{keyword}” is used {uses} times, which reads as stuffing.")
    return [f"{warning} A request to agency revise can mend that." for warning in warnings]
