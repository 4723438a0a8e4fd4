"""What `client add` reads once, so that no piece has to: the site, the guides and the client's own posts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agency.briefs.client_file import Client, owner_of
from agency.briefs.guides import BY_LISTS, fingerprint, load_voice, read_guide
from agency.briefs.tone import learnt_tone
from agency.models.lineup import choose_models, is_embedded, require_ready
from agency.reporter import Reporter
from agency.runs.calls import threadless
from agency.runs.session import open_session
from agency.settings import Settings
from agents.checks.voice import phrase_in
from agents.planner.house_rules import UNREAD, read_rules
from agents.ports import Model, NoGoodReply, Passage


def with_pages(client: Client, site: str, settings: Settings, reporter: Reporter) -> Client:
    from agency.briefs.sitemap import Sitemap
    from agency.sources.web.finder import Web
    from agency.sources.web.sites import site_of

    if not (site := site.strip()):
        return replace(client, site="", pages={})
    site_of(site)
    site = site if "://" in site else f"https://{site}"
    pages = Sitemap(site, Web(settings), reporter).pages()
    return replace(client, site=site, pages=pages)


def with_voice_read(
    client: Client, posts: Sequence[Sequence[Passage]], settings: Settings, reporter: Reporter
) -> Client:
    """A guide whose rules are saved is not read again, so the user's corrections stay."""
    models = choose_models(settings)
    has_reader = not is_embedded(models["fast"])
    guides = {fingerprint(text): text for text in (read_guide(Path(path)) for path in client.voice)}
    saved = [mark for mark in client.rules_from if not (has_reader and mark.endswith(BY_LISTS))]
    saved = [mark for mark in saved if mark.removesuffix(BY_LISTS) in guides]
    voice, warnings = load_voice(None, replace(client, rules_from=saved), has_reader=has_reader, saving=True)
    call_to_action, tone = "", client.tone
    if has_reader and (posts or voice["unread"]):
        require_ready({"fast": models["fast"]}, settings)
        with open_session() as session, threadless(session, models, owner_of(client.path)) as model:
            voice, call_to_action = read_rules(voice, model)
            warnings += [UNREAD] if voice["unread"] else []
            tone = _tone(posts, model, reporter) if posts else tone
    elif posts:
        tone = _tone(posts, None, reporter)
    has_lost_a_guide = any(mark.removesuffix(BY_LISTS) not in guides for mark in client.rules_from)
    unnamed = [ban for ban in voice["banned"] if not phrase_in("\n".join(guides.values()), [ban])]
    if has_lost_a_guide and unnamed:
        warnings.append(
            f"No guide names these now, and they stay banned until you delete them: {', '.join(unnamed)}"
        )
    for warning in warnings:
        reporter.warn(warning)
    say = {term["instead_of"]: term["say"] for term in voice["terms"]}
    marks = {mark.removesuffix(BY_LISTS): mark for mark in saved}
    return replace(
        client,
        call_to_action=client.call_to_action or call_to_action,
        tone=tone,
        banned=[phrase for phrase in voice["banned"] if phrase not in say],
        say=say,
        rules_from=[
            marks.get(mark, mark if has_reader and text not in voice["unread"] else mark + BY_LISTS)
            for mark, text in guides.items()
        ],
    )


def _tone(posts: Sequence[Sequence[Passage]], model: Model | None, reporter: Reporter) -> str:
    try:
        if model:
            return learnt_tone(posts, model)
        reporter.warn("With no hosted model, --voice-from only picks samples. Set GROQ_API_KEY for a guide.")
    except NoGoodReply as error:
        reporter.warn(f"--voice-from only picked samples. {error}")
    return learnt_tone(posts, None)
