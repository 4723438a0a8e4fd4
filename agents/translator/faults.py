"""What code can see that a translation has lost, added or changed."""

import re
from collections import Counter
from collections.abc import Mapping

from markdown_it import MarkdownIt

from agents.checks.addresses import addresses, without_addresses
from agents.checks.numerals import Number, figures, hinted_values, months
from agents.checks.voice import phrase_in
from agents.checks.wording import apart, plain, table
from agents.piece.marks import take_marks
from agents.piece.parse import cells, parse
from agents.text.language import detect_language
from agents.text.words import count_words, tokens

_MARKDOWN = MarkdownIt("commonmark")
_AFTERNOON = re.compile(r"#(?::\d\d)? ?p\.?m\b", re.I)
TELLING_WORDS = 6
"""A shorter text may well read the same in two languages."""


def fault_in(text: str, original: str, languages: tuple[str, str], terms: Mapping[str, str]) -> str:
    """`languages` are the original's and the translation's. Empty if nothing is wrong."""
    source, target = languages
    if not text:
        return "no translation came"
    then, now = _markup(original), _markup(text)
    if then != now:
        return f"it {'lacks' if then - now else 'adds'} {next(iter((then - now) or (now - then)))}"
    if _shape(text) != _shape(original):
        return "its Markdown does not have the same shape, or the same number of cells"
    prose, before = _prose(text), _prose(original)
    is_telling = source != target and sum(word.islower() for word in before.split()) >= TELLING_WORDS
    if is_telling and count_words(prose) >= TELLING_WORDS and detect_language(prose, target) == source:
        return "it is not translated"
    return _changed_figure(before, prose, source, target) or _lost_term(before, prose, terms, target)


def _prose(text: str) -> str:
    return plain(without_addresses(apart(text)[0]))


def _markup(text: str) -> Counter[str]:
    """Tags count, since the translation of a user's sentence is trusted as their own."""
    found = [f"the address {address}" for address in addresses(text)]
    found += [f"the mark [{id_}]" for _, id_ in take_marks(text)[1]]
    for token in _MARKDOWN.parseInline(text)[0].children or []:
        if token.type in ("link_open", "image"):
            found.append(f"the {token.tag} link to {token.attrs.get('href') or token.attrs.get('src')}")
        elif token.type in ("code_inline", "html_inline"):
            found.append(f"the {token.tag or 'tag'} {token.content}")
        elif token.type == "strong_open":
            found.append("bold text (keep punctuation outside the asterisks)")
    return Counter(found)


def _shape(text: str) -> object:
    piece = parse(text)
    blocks = [[(b["kind"], b.get("within")) for b in section["blocks"]] for section in piece["sections"]]
    return blocks, text.startswith("|") and len(cells(text))


def _changed_figure(original: str, text: str, source: str, target: str) -> str:
    then, now = figures(original, source), figures(text, target)
    has_words = {source, target} <= {*table("numerals"), "zh", "ja", "ko"}
    had, has = hinted_values(original, source), hinted_values(text, target)
    had |= {value for number in then for value in _values(number, has_words)}
    has |= {value for number in now for value in _values(number, has_words)}
    # "A month" may become "1か月". So may any small word, in a language whose numerals code cannot read.
    had |= {0, 1} if "months" in table("numerals").get(source, {}) else set(range(13))
    for numbers, others, verb in ((then, has | {0}, "lacks"), (now, had, "adds")):
        for number in (each for each in numbers if each.in_digits):
            is_there = others & _values(number, has_words) if number.readings else others >= {*number.parts}
            if not is_there:
                return f"it {verb} the figure {number}"
    for number in (each for each in then if each.currency):
        signs = {other.currency for other in now if other.value == number.value}
        if signs and signs.isdisjoint(("", number.currency)):
            return f"it changes the currency of {number}"
    for number in (each for each in then if " -#" in f" {each.setting}"):
        if not any(other.value == number.value and set("-−–▲") & set(other.setting) for other in now):
            return f"it lacks the minus sign of -{number}"
    before, after = months(original, source), months(text, target)
    return "it names another month" if before and after and before.isdisjoint(after) else ""


def _values(number: Number, has_words: bool) -> set[float]:
    """Only as its own language reads it: "1,500" is one and a half in German."""
    values = set(number.readings or number.parts)
    if set(".,") & set(number.text):
        values.discard(round(number.value * 1000, 9) or -1)
    if _AFTERNOON.search(number.setting):
        values.add(number.value + 12)
    return values if has_words else values | {*number.parts[:1]}


def terms_in(original: str, terms: Mapping[str, str]) -> dict[str, str]:
    """A name counts only with its own capitals, and no term counts as part of a longer one."""
    found = [t for t in terms if phrase_in(original, [t]) and (t != terms[t] or t in original)]
    return {t: terms[t] for t in found if not any(t != other and phrase_in(other, [t]) for other in found)}


def _lost_term(original: str, text: str, terms: Mapping[str, str], language: str) -> str:
    for term, wanted in terms_in(original, terms).items():
        is_inflected = term != wanted and set(tokens(wanted, language)) <= set(tokens(text, language))
        if plain(wanted).casefold() not in text.casefold() and not is_inflected:
            return f"“{term}” must be “{wanted}”"
    return ""
