"""Entries and passages as a store holds them. Up to 0.2.0, they held private addresses and made-up titles."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from agency.sources import addresses
from agency.sources.addresses import has_private_host, has_secret, is_plain, parts_of, without_login
from agency.sources.blocks import clean
from agency.sources.given import is_url
from agents.ports import Passage


def cleaned(body: Mapping[str, Any], named: Sequence[str] = ()) -> dict[str, Any]:
    """A stored entry or passage, as today's readers give it. `named` are the thread's sources."""
    if "address" in body:
        return dict(body)
    source, title, url, address = body["source"], body["title"], body.get("url", ""), ""
    made_up = [clean(PurePosixPath(source).stem.replace("_", " "))]
    if is_url(source):
        parts = parts_of(source)
        made_up = [clean(PurePosixPath(unquote(parts["path"])).stem), parts["host"], source]
        same_host = [each for each in named if is_url(each) and parts_of(each)["host"] == parts["host"]]
        address = next((each for each in same_host if without_login(each) == source), source)
        if has_secret(address) or (same_host and (has_private_host(address) or not is_plain(address, title))):
            source = addresses.private_name(address)
    url = "" if has_secret(url) or has_private_host(url) else url
    return {
        **body,
        "source": source,
        "title": "" if title in made_up else title,
        "url": url,
        "address": address,
    }


def stored_passage(body: Mapping[str, Any], named: Sequence[str]) -> Passage:
    return Passage(**{name: value for name, value in cleaned(body, named).items() if name != "address"})


def passage_body(passage: Passage) -> dict[str, Any]:
    """Only an entry keeps the address. The key tells this passage from those of earlier releases."""
    return {**asdict(passage), "address": ""}
