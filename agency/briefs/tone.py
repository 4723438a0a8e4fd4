"""Learns a short guide from a client's own posts."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from agents import prompts
from agents.checks.addresses import addresses
from agents.ports import Model, Passage, Rejected, Reply
from agents.prompts.schemas import Shape, parsed, schema_of
from agents.text.language import language_name
from agents.text.sentences import split_sentences
from agents.text.words import count_words

WORDS_READ = 2_000
MOST_HABITS, HABIT_WORDS = 8, 40
SAMPLES = 3


class Tone(Shape):
    habits: list[str]


def learnt_tone(posts: Sequence[Sequence[Passage]], model: Model | None) -> str:
    """The model's account of the posts' habits, and a few of their sentences. It holds no figure or link."""
    passages: list[Passage] = []
    words = 0
    for passage in filter(None, chain.from_iterable(zip_longest(*posts))):
        if words < WORDS_READ:
            passages.append(passage)
            words += count_words(passage.text)
    firsts = (next(filter(_is_a_sample, split_sentences(passage.text)), "") for passage in passages)
    samples = [f"> {sentence}" for sentence in dict.fromkeys(firsts) if sentence][:SAMPLES]
    habits = [f"- {habit}" for habit in _habits(passages, model)] if model else []
    return "\n".join([*habits, *samples])


def _habits(passages: list[Passage], model: Model) -> list[str]:
    def accept(reply: Reply) -> list[str]:
        habits = [" ".join(habit.split()) for habit in parsed(Tone, reply).habits]
        if kept := [
            habit for habit in habits if _is_timeless(habit) and 0 < count_words(habit) <= HABIT_WORDS
        ]:
            return kept[:MOST_HABITS]
        raise Rejected("Give short instructions, with no figure or link in them.")

    request = prompts.request(
        "tone",
        "fast",
        None,
        reply_tokens=350,
        evidence={f"E{number}": passage for number, passage in enumerate(passages, 1)},
        schema=schema_of(Tone),
        language=language_name(passages[0].language),
    )
    return model.ask(request, accept)


def _is_a_sample(sentence: str) -> bool:
    return 7 <= count_words(sentence) <= HABIT_WORDS and "\n" not in sentence and _is_timeless(sentence)


def _is_timeless(text: str) -> bool:
    """An old price must not live on in the guide."""
    return not addresses(text) and not any(map(str.isdigit, text))
