"""Which pages of a client's site bear on a topic."""

import math
import re
from collections import Counter
from urllib.parse import unquote, urlsplit

from agency.briefs.client_file import Client
from agents.brief import Brief, Link, Voice, traits, vouched_in
from agents.text.language import detect_language, language_code
from agents.text.words import terms

MOST_LINKS = 4
FITS = 0.25
COVERS = 0.7


def links_for(topic: str, client: Client) -> list[Link]:
    """The links that every piece may use, and then the site's pages that fit best."""
    fitting = [url for url, (of_page, _) in _matches(topic, client).items() if of_page >= FITS]
    pages = [(url, client.pages[url]) for url in fitting if url not in client.links][:MOST_LINKS]
    return [Link(url=url, title=title) for url, title in [*client.links.items(), *pages]]


def with_client_as_it_is(brief: Brief, client: Client) -> Brief:
    """With the facts, links and call to action that the client's file holds now."""
    links = links_for(f"{brief['topic']} {brief['keyword']}", client)
    # A page that is still on the site stays, though a newer one may fit better.
    kept = [
        link for link in brief["links"] if link["url"] in client.pages.keys() - {new["url"] for new in links}
    ]
    return {**brief, "call_to_action": client.call_to_action, "facts": client.facts, "links": [*links, *kept]}


def vouched_for(client: Client, voice: Voice) -> str:
    """What needs no other source in a text that was written elsewhere."""
    links = [f"{title} {url}" for url, title in (client.pages | client.links).items()]
    return "\n".join(filter(None, [vouched_in(voice), *client.facts, client.call_to_action, *links]))


def already_covered(brief: Brief, client: Client) -> list[str]:
    """A warning, if the piece would compete with a page. A post or an email does not."""
    if traits(form := brief["format"]).posts or "subject" in form["fields"]:
        return []
    same = [url for url, shares in _matches(brief["topic"], client).items() if min(shares) >= COVERS]
    return [
        f"The client's site already covers this topic: “{client.pages[url] or url}” at {url}. "
        "Consider another angle, or updating that page."
        for url in same[:1]
    ]


def slug_words(url: str) -> str:
    name = unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]
    return " ".join(re.split(r"[-_+]+", re.sub(r"\.\w{2,5}$", "", name)))


def _matches(topic: str, client: Client) -> dict[str, tuple[float, float]]:
    """By page, best first: how much of its name is in the topic, and of the topic in its name."""
    if not client.pages:
        return {}
    language = language_code(client.language) or detect_language(" ".join([topic, *client.pages.values()]))
    names = {url: set(terms(title or slug_words(url), language)) for url, title in client.pages.items()}
    uses = Counter(term for name in names.values() for term in name)
    # A word on most of the site, such as the client's name, tells no page from another.
    common = {term for term, count in uses.items() if count > max(2, len(names) / 2)}
    wanted = set(terms(topic, language)) - common

    def weight(words: set[str]) -> float:
        return math.fsum(math.log(1 + len(names) / max(1, uses[term])) for term in words)

    shares = {
        url: (weight(shared) / weight(name - common), weight(shared) / weight(wanted))
        for url, name in names.items()
        if (shared := name & wanted)
    }
    return dict(sorted(shares.items(), key=lambda item: -sum(item[1])))
