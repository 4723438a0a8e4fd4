"""The snapshots of a long draft name its sections, which are stored once."""

import agency
from agency.runs.session import open_session
from agency.store import saver
from tests.store.short_piece import everything_stored, piece, run, uninterrupted


def held_in_snapshots(thread):
    with open_session() as session:
        listing = session.store.saver.inner.list({"configurable": {"thread_id": thread}})
        pieces = [saved.checkpoint["channel_values"].get("piece") for saved in listing]
        return [section for each in pieces if each for section in each["sections"]]


def test_it_pauses_resumes_forks_and_is_deleted_like_any_other(store, provider, monkeypatch):
    expected, asked = uninterrupted(provider, review=True)
    monkeypatch.setattr(saver, "MOST_INLINE", 0)

    assert run(review=True).status == "waiting"
    outlined = agency.snapshot(1)
    agency.resume(1, approve=True)
    assert (piece(agency.resume(1, approve=True)), provider.asked) == (expected, asked)
    held = held_in_snapshots("1")
    assert {type(each) for each in held} == {str} and len(set(held)) < len(held)
    assert agency.snapshot(1, outlined.step) == outlined

    fork = agency.fork(1, step=outlined.step)
    agency.delete(1)
    assert agency.snapshot(fork.thread).text == outlined.text
    agency.delete(fork.thread)
    assert outlined.state["piece"]["sections"][1]["heading"]["text"].encode() not in everything_stored()


def test_lost_sections_are_found_by_doctor(provider, monkeypatch):
    monkeypatch.setattr(saver, "MOST_INLINE", 0)
    run()
    with open_session() as session:
        session.store.ledger._db.execute("DELETE FROM agency_journal")

    [finding] = [finding for finding in agency.doctor() if finding.subject == "store"]
    assert (finding.status, "lost sections" in finding.detail) == ("problem", True)
    assert agency.delete(1) == ["1"]
