"""A translator for the stand-in. Its "German" has the same words, each with a sign that tells it apart."""

import re

KEPT_OR_WORD = re.compile(r"`[^`]*`|\]\([^)]*\)|\S*(?:://|\.example)[^\s\]]*|<[^>]*>|(\b[a-z]+\b)")


def in_german(text):
    text = KEPT_OR_WORD.sub(lambda found: found[0] + "ü" * bool(found[1]), text)
    return re.sub(r"(?<=\d)[.,](?=\d)", lambda sign: ".,"[sign[0] == "."], text)


def originals(asked):
    return {int(n): text for n, text in re.findall(r"^¶(\d+).*\n(.*)", asked.prompt, re.M)}


def translator(say=in_german):
    return lambda asked: {
        "lines": [{"number": n, "translation": say(t)} for n, t in originals(asked).items()]
    }
