"""Whether a piece has its keyword where a search engine looks, and not all over."""

from agents.brief import traits
from agents.draft import outline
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
    body = reduced(" ".join(section["text"] for section in state["sections"]), language)
    places = {
        "the title": [reduced(state["title"], language)],
        "the opening": [body[:OPENING_TERMS]],
        "the headings": [reduced(s["heading"], language) for s in state["sections"] if s["heading"]],
    }
    lacking = [
        name for name, texts in places.items() if texts and not any({*wanted} <= {*text} for text in texts)
    ]
    listed = " and ".join(filter(None, [", ".join(lacking[:-1]), *lacking[-1:]]))
    warnings = [f"The keyword “{keyword}” is missing from {listed}."] if lacking else []
    uses = sum(body[at : at + len(wanted)] == wanted for at in range(len(body)))
    # A single word is most often the subject's name, which nothing can stand in for.
    if len(wanted) > 1 and uses > max(ALWAYS_FINE, outline.length(state) / WORDS_A_USE):
        warnings.append(f"The keyword “{keyword}” is used {uses} times, which reads as stuffing.")
    return [f"{warning} A request to agency revise can mend that." for warning in warnings]
