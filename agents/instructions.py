"""What the user has said. It is instruction, and its facts and links need no other source."""

import re

from agents.brief import stated
from agents.state import AgencyState
from agents.text.sentences import split_sentences

QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|„([^“”]+)[“”]|«([^»]+)»|「([^」]+)」')
MOST_REMOVED = 12


def user_words(state: AgencyState) -> str:
    return "\n".join([*stated(state["brief"]), *state["direction"], *state["instructions"]])


def required_sentences(state: AgencyState) -> list[str]:
    """The client's lines, and what the user has put in quotation marks. In a piece, these are theirs."""
    brief = state["brief"]
    said = "\n".join([brief["notes"], *state["direction"], *state["instructions"]])
    lines = [*brief["required"], *map("".join, QUOTED.findall(said))]
    return [sentence for line in lines for sentence in split_sentences(line)]


def removed_facts(state: AgencyState) -> list[str]:
    """The latest sentences that the user took out, for a prompt. Code keeps all of them out."""
    return [cut["text"] for cut in state["piece"]["cuts"] if cut["by"] == "user"][-MOST_REMOVED:]
