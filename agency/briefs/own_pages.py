"""Which pages of a client's site bear on a topic."""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from agency.briefs.client_file import Client
from agency.sources.addresses import has_secret
from agents.brief import Brief, Link, Voice, language_tag, vouched_in
from agents.planner.site_pages import shortlist
from agents.text.words import one_line

PAGES_OFFERED = 12


def own_links(client: Client) -> list[Link]:
    return [Link(url=url, title=title) for url, title in client.links.items()]


def pages_for(topic: str, client: Client) -> list[Link]:
    """The shortlist from which the Planner chooses links."""
    titles = page_titles(client.pages)
    return [Link(url=url, title=titles[url]) for url in shortlist(topic, titles, PAGES_OFFERED)]


def page_titles(pages: Mapping[str, str]) -> dict[str, str]:
    """A page with no title goes by its address."""
    titles = {url: one_line(title or slug_words(url)) for url, title in pages.items() if not has_secret(url)}
    return {url: title for url, title in titles.items() if title}


def with_client_as_it_is(brief: Brief, client: Client) -> Brief:
    """With the facts, links, required lines and call to action that the client's file holds now."""
    kept = [link for link in brief["links"] if link["url"] in client.pages.keys() - client.links.keys()]
    links = [*own_links(client), *kept]
    return {
        **brief,
        "call_to_action": client.call_to_action,
        "facts": client.facts,
        "links": links,
        "required": client.required_for(language_tag(brief)),
    }


def vouched_for(client: Client, voice: Voice) -> str:
    """What needs no other source in a text that was written elsewhere."""
    links = [f"{title} {url}" for url, title in (client.pages | client.links).items()]
    return "\n".join(filter(None, [vouched_in(voice), *client.facts, client.call_to_action, *links]))


def slug_words(url: str) -> str:
    name = unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]
    return " ".join(re.split(r"[-_+]+", re.sub(r"\.\w{2,5}$", "", name)))
