"""Regional and script varieties of a language, as tags such as "pt-BR" and "zh-Hant"."""

import re

from agents.text.language import language_name

NAMES = {
    "en-GB": ("British", "UK"),
    "en-US": ("American", "US"),
    "en-AU": ("Australian",),
    "en-CA": ("Canadian",),
    "fr-CA": ("Canadian", "Quebec"),
    "de-AT": ("Austrian",),
    "de-CH": ("Swiss",),
    "es-ES": ("European", "Spain"),
    "es-MX": ("Mexican", "Mexico"),
    "es-419": ("Latin American",),
    "pt-BR": ("Brazilian", "Brazil", "Brasil"),
    "pt-PT": ("European", "Portugal"),
    "zh-Hant": ("Traditional", "繁體中文"),
    "zh-TW": ("Taiwan's Traditional", "Taiwan"),
    "zh-HK": ("Hong Kong's Traditional", "Hong Kong"),
}
TAG = re.compile(r"[a-z]{2,3}((?:[-_][a-z\d]{2,4})+)(?:\.[\w-]+)?", re.I)
TRADITIONAL = re.compile(
    "[這個們為麼與對說學體國會來時開關經應從實現發業動機電網資訊導務產點還進過當無長問間見覺書車東門馬鳥]"
)


def variety_of(code: str, typed: str, topic: str) -> str:
    """The tag for what the user typed as the language, or for a topic in Traditional Chinese. Else empty."""
    if tag := TAG.fullmatch(typed.strip()):
        subtags = tag[1].replace("_", "-").split("-")[1:]
        return "-".join([code, *(each.title() if len(each) == 4 else each.upper() for each in subtags)])
    for name, words in NAMES.items():
        if name.startswith(f"{code}-") and any(re.search(rf"\b{word}\b", typed, re.I) for word in words):
            return name
    return "zh-Hant" if code == "zh" and not typed and TRADITIONAL.search(topic) else ""


def full_name(code: str, variety: str) -> str:
    """What a model is told to write in."""
    if variety in NAMES:
        return f"{NAMES[variety][0]} {language_name(code)}"
    return f"{language_name(code)} ({variety})" if variety else language_name(code)
