"""Subtitles, transcripts and e-mail."""

from email.message import EmailMessage

import pytest

from tests.sources.samples import BEES, document, partly, said, texts

TURNS = [
    ("Sam Okafor", "00:00:03", "Tell me how you handled orders before all this."),
    ("Dana Reyes", "00:00:11", "We took them by phone, and it cost eleven hours a week."),
    ("Sam Okafor", "00:00:45", "And what does it look like now?"),
    ("Dana Reyes", "00:01:02", "It takes two hours. We open at 6:30 and it is done."),
]


def turns(path, content):
    return [(p.speaker, p.heading, p.text) for p in document(path, content).passages]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.vtt", "cue-{time}\n{time}.000 --> {time}.900 align:left\n<v {name}>{text}</v>\n\n"),
        ("a.vtt", "{time}.000 --> {time}.900\n{name}: {text}\n\n"),
        ("a.srt", "7\n{time},000 --> {time},900\n<i>[{name}] {text}</i>\n\n"),
        ("a.txt", "{time}.0 --> {time}.9\n{name}\n{text}\n\n"),
        ("a.txt", "{name}  {time}\n{text}\n\n"),
        ("a.txt", "{name} ({time}):\n{text}\n\n"),
        ("a.txt", "[{time}] {name}: {text}\n"),
        ("a.txt", "{name}\n{time}\n{text}\n\n"),
        ("a.txt", "{time} - {name}\n{text}\n\n"),
        ("a.txt", "{time}\t{name}\t{text}\n"),
        ("a.md", "**{name}** [{time}]: {text}\n\n"),
    ],
)
def test_a_turn_is_cited_by_speaker_and_time(tmp_path, name, layout):
    content = "WEBVTT\n\nNOTE made by a machine\n\n" * name.endswith("vtt")
    content += "".join(layout.format(name=who, time=time, text=text) for who, time, text in TURNS)
    assert turns(tmp_path / name, content) == [(who, f"{who}, {time}", text) for who, time, text in TURNS]


def cues(*lines):
    return "".join(f"00:00:{n:02},000 --> 00:00:{n:02},900\n{line}\n\n" for n, line in enumerate(lines))


def test_a_long_turn_stays_whole_however_the_next_name_is_spelt(tmp_path):
    content = cues(*[f"Dana: {BEES} That was year {n}." for n in range(4)], "sam's phone: Thanks.")
    assert [speaker for speaker, _, _ in turns(tmp_path / "a.srt", content)] == ["Dana", "sam's phone"]


def test_speech_is_not_given_to_the_wrong_speaker(tmp_path):
    content = cues("DANA: We bake daily.", "Remember: we shut at five.", ">> I never knew.", "400")
    assert turns(tmp_path / "a.srt", content) == [
        ("DANA", "DANA, 00:00:00", "We bake daily. Remember: we shut at five."),
        ("", "00:00:02", "I never knew. 400."),
    ]


def test_rolling_captions_say_each_line_once(tmp_path):
    content = cues("so<00:00:00.400><c> we cut waste</c>", "so we cut waste\nby 43%", "by 43%")
    assert said(tmp_path / "a.vtt", content) == "so we cut waste by 43%."


def test_a_timetable_keeps_its_times(tmp_path):
    lines = [f"{hour}:00 Workshop: shaping loaves with the head baker" for hour in (10, 12, 14)]
    assert said(tmp_path / "a.txt", "\n".join(lines)) == " ".join(f"{line}." for line in lines)


def test_minutes_with_many_labels_are_no_transcript(tmp_path):
    labels = ["Aim", "Action", "Owner", "Risk", "Budget", "Action", "Owner", "Scope", "Summary"]
    content = "".join(f"{label}: The oven is mended before the end of May.\n" for label in labels)
    assert {speaker for speaker, _, _ in turns(tmp_path / "a.txt", content)} == {""}


def mail(text):
    message = EmailMessage()
    message["From"], message["Subject"] = "Dana Réyes <dana@example.org>", "Prices für May"
    message["Date"] = "Wed, 01 May 2024 10:00:00 +0100"
    message.set_content(text, charset="latin-1", cte="quoted-printable")
    return message


def test_an_email_has_its_subject_date_and_sender(tmp_path):
    read = document(tmp_path / "a.eml", bytes(mail("A loaf is now £3.50.\n\nDana\n-- \nCoast Bakers\n")))
    assert (read.entry.title, read.entry.date) == ("Prices für May", "2024-05-01")
    assert texts(read) == ["From: Dana Réyes <dana@example.org>.", "A loaf is now £3.50. Dana. Coast Bakers."]


def test_an_email_is_read_once_and_its_attachments_are_named(tmp_path):
    message = mail("A loaf is £3.")
    message.add_alternative("<p>A loaf is <b>£3</b>.</p>", subtype="html")
    message.add_attachment(b"a,b", maintype="text", subtype="csv", filename="prices.csv")
    text, warning = partly(tmp_path / "a.eml", bytes(message))
    assert (text.count("£3"), "prices.csv" in warning) == (1, True)


@pytest.mark.parametrize("charset", ["utf-8", "koi8-r", "iso-2022-jp"])
def test_an_email_loses_its_colour_codes_and_nuls(tmp_path, charset):
    message = mail("")
    message.set_content("Тест: \x1b[32m14\x1b[0m pass\x00ed.", charset=charset, cte="base64")
    assert texts(document(tmp_path / "a.eml", bytes(message)))[-1] == "Тест: 14 passed."
