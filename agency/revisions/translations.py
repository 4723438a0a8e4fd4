"""How a translation stands to its original."""

from agency.briefs.client_file import load_client
from agency.errors import InputError
from agency.revisions.staleness import StaleSentence, place_of
from agency.runs.edited import edited_files
from agency.runs.job import Job
from agency.runs.library import ThreadLibrary, kept_passages
from agency.runs.session import Session
from agency.runs.snapshots import state_at
from agency.sources.index.searching import Index
from agency.store.threads import Record
from agents.brief import language_tag
from agents.piece.markdown import piece_markdown
from agents.piece.walk import cited, walk
from agents.router import hand_over
from agents.state import AgencyState, Update
from agents.translator.orders import Original, due_lines, to_translate


def original_for(session: Session, record: Record, tag: str) -> Original:
    """The piece of a finished thread, for the language with this tag."""
    state, job = state_at(session, record), Job(**record.job)
    terms, required = dict[str, str](), state["brief"]["required"]
    if job.client_file:
        client = load_client(job.client_file, session.settings)
        terms, required = client.terms_for(tag), client.required_for(tag)
    return Original(state, kept_passages(session.store, record.id), terms, required)


def changes_in(session: Session, record: Record, parent: Record) -> list[StaleSentence]:
    """What a refresh would change in a translation. Raises InputError if its original cannot be read."""
    if parent.status != "done":
        raise InputError(
            f"Thread {parent.id}, the original of thread {record.id}, is not finished. "
            f"Carry it on first: agency resume --thread {parent.id}"
        )
    state, source = state_at(session, record), f"thread {parent.id}"
    original = original_for(session, parent, language_tag(state["brief"]))
    then, now = state["translation"]["original"], original.piece
    own, old, new = ({each.sentence["id"]: each for each in walk(p)} for p in (state["piece"], then, now))

    def change(id_: str, words: str) -> StaleSentence:
        was = old[id_].sentence["text"] if id_ in old else ""
        text = own[id_].sentence["text"] if id_ in own else words
        at = (now, new[id_]) if id_ in new else (then, old[id_]) if id_ in old else None
        return StaleSentence(text, place_of(*at) if at else "a label", source, was, words, own=False)

    def remark(text: str) -> StaleSentence:
        return StaleSentence("", "the whole piece", source, "", text, own=False)

    found = [change(line["id"], line["original"]) for line in due_lines(state, original)]
    found += [change(id_, "") for id_ in old if id_ not in new and id_ in own]
    shown = [
        (piece_markdown(p), p["front_matter"], [s.get("date") for s in p["sections"]]) for p in (then, now)
    ]
    if not found and shown[0] != shown[1]:
        found.append(remark("Its order, code, pictures or citations have changed."))
    brief = original.in_brief(state["brief"])
    if (brief["required"], brief["format"]) != (state["brief"]["required"], state["brief"]["format"]) or (
        original.call_to_action not in ("", state["brief"]["call_to_action"])
    ):
        found.append(remark("The client's lines for this language have changed."))
    return [*found, *(remark(f"You have edited {path}.") for path in edited_files(session, parent))]


def following(session: Session, thread: str, parent: Record, index: Index, state: AgencyState) -> Update:
    """The update that sets a translation to work on what its original has changed."""
    original, documents = (
        original_for(session, parent, language_tag(state["brief"])),
        session.store.ledger.documents,
    )
    library = ThreadLibrary(session.store, thread, session.settings, index, session.watcher, session.stop)
    # A revision of the translation may have given the same ids to other passages.
    theirs = [id_ for id_ in cited(original.piece) if id_ in original.passages]
    ids = dict(zip(theirs, library.keep([original.passages[id_] for id_ in theirs]), strict=True))
    for source, data in documents.pictures(parent.id).items():
        documents.set_picture(thread, source, data)
    return hand_over(state, "You asked for a refresh", to_translate(state, original, ids))
