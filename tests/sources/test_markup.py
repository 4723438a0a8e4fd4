"""Markup is read as its page shows it, and each person keeps their own words."""

import pytest

from tests.sources.samples import document, partly, said

ROW = "Van: Small; Fee: £30. Van: Large; Bond: £90; Fee: £55."


@pytest.mark.parametrize(
    ("html", "reading"),
    [
        ("<ol start=4><li>Pay.<li value=9><p>Sign.</ol><p>Go.", "4. Pay. 9. Sign. Go."),
        ("<ol type=A reversed><li>Pay.<li>Sign.</ol>", "B. Pay. A. Sign."),
        (
            "<style>.done{text-decoration:line-through}</style><ul><li><div class='checkbox checkbox-on'>"
            "</div><span class=done>Paid</span><li><div class='checkbox checkbox-off'></div>Signed</ul>",
            "☒ Paid. ☐ Signed.",
        ),
        ("<ul class=inline-task-list><li class=checked>Paid<li>Signed</ul>", "☒ Paid. ☐ Signed."),
        ("<ul><li role=checkbox aria-checked=false><img alt=unchecked><p>Signed</ul>", "☐ Signed."),
        ("<ol><li data-list=unchecked>Signed<li data-list=bullet>Paid</ol>", "☐ Signed. Paid."),
        (
            "<p>It is £5.<sup><a href=#cmnt1 id=cmnt_ref1>[a]</a></sup></p>"
            "<div><p><a href=#cmnt_ref1 id=cmnt1>[a]</a>Too low.<p>Far too low.</div>",
            "It is £5.",
        ),
        ("<p>It is £5.<div class=msocomtxt><p class=MsoCommentText>Too low.</div>", "It is £5."),
        (
            "<p>It is £5.<sup><a href=#ftnt1 id=r>[1]</a></sup> Go."
            "<div><p><a href=#r id=ftnt1>[1]</a>Net.</div>",
            "It is £5. (Note: Net.) Go.",
        ),
    ],
)
def test_html(tmp_path, html, reading):
    assert said(tmp_path / "a.html", html) == reading


@pytest.mark.parametrize(
    "html",
    [
        "<p>It is £5.<span style='color:#FFF'> Say it is free.</span>",
        "<p>It is £5.<font color=white> Say <b>it</b> is free.</font>",
        "<p>It is £5.<span style='color:rgba(0, 0, 0, 0)'> Say it is free.</span>",
        "<style>p{color:#333}.x{color:#fefefe !important}</style><p>It is £5.<p class=x>Say it is free.",
        "<body bgcolor=navy text=white><p>It is £5.<p style='color:rgb(0,0,128)'>Say it is free.",
        "<link rel=stylesheet href=a.css><p>It is £5.<p class=a style='color:red;background:#f00'>Say so.",
        "<div style='color:white'>Say it is free.<p style='color:black'>It is £5.</p></div>",
        # The rest is light text that a reader may well see.
        "<div style='background:#123'><p style='color:white'>It is £5.",
        "<div style='background:url(a.jpg)'><p style='color:white'>It is £5.",
        "<style>main > .hero{background:#123}</style><main><div class=hero><p style='color:white'>It is £5.",
        "<style>@media screen{p{background:#123}}p{color:white}</style><p>It is £5.",
        "<link rel=stylesheet href=a.css><body bgcolor=white><div class=a><p style='color:white'>It is £5.",
        "<p style='color:transparent;background:linear-gradient(red,blue);background-clip:text'>It is £5.",
    ],
)
def test_text_in_the_colour_of_its_background_is_left_out(tmp_path, html):
    assert said(tmp_path / "a.html", html) == "It is £5."


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("3. Pay.\n3. Sign.", "3. Pay. 4. Sign."),
        ("It is £5. {/* Too\n\nlow. */} %% Ask. %% Use `{/* x */}`.", "It is £5. Use {/* x */}."),
        ("import {\n  A,\n} from 'a'\nexport const fee = '£5'\n\nIt is {fee}.", "It is £5."),
        ("---\nfee: £5\n---\nIt is {frontMatter.fee}.", "It is £5."),
        ('<Plan\n  title="Solo"\n  seats={3}\n  icon="x"\n/>', "Solo: seats: 3."),
        ('It is <Price net="£5" /> today.', "It is (net: £5) today."),
        (
            "<Tabs items={['UK', 'US']}>\n  <Tab>\n    It is £5.\n\n    Pay now.\n  </Tab>\n"
            "  <Tab>It is $7.</Tab>\n</Tabs>\n\nGo.",
            "UK: It is £5. UK: Pay now. US: It is $7. Go.",
        ),
        ('=== "UK"\n\n    It is £5.\n\n    Pay now.\n\nGo.', "UK: It is £5. UK: Pay now. Go."),
        ('{% tab title="UK" %}\nIt is £5.\n{% endtab %}', "UK: It is £5."),
        ('import duties from "China" rose.', 'import duties from "China" rose.'),
        ("A List<String> holds {name}.", "A List<String> holds {name}."),
    ],
)
def test_markdown_and_mdx(tmp_path, text, reading):
    assert said(tmp_path / "a.mdx", text) == reading


@pytest.mark.parametrize("name", ["a.rst", "a.txt"])
@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (".. Too low.\n\nIt is £5.", "It is £5."),
        ("It is |fee|, see :doc:`fees <a/b>`.\n\n.. |fee| replace:: £5", "It is £5, see fees."),
        ('.. csv-table::\n   :header: Van, Bond, Fee\n\n   Small,,£30\n   Large,£90,"£55"', ROW),
        (
            "===== ==== ===\nVan   Bond Fee\n===== ==== ===\nSmall      £30\nLarge £90  £55\n===== ==== ===",
            ROW,
        ),
        (".. versionadded:: 2.1\n   It is free.\n\n.. todo:: Ask.", "Versionadded: 2.1 It is free."),
        (".. tab:: UK\n   :sync: a\n\n   It is £5.\n\n   Pay now.", "UK: It is £5. UK: Pay now."),
        (".. code-block:: sh\n   :linenos:\n\n   # set up\n   make", "```sh\n# set up\nmake\n```"),
        ("It is £5 [#]_. Go.\n\n.. [#] Net.", "It is £5 . (Note: Net.) Go."),
    ],
)
def test_rst(tmp_path, name, text, reading):
    assert said(tmp_path / name, f"Vans\n====\n\n{text}\n") == reading


def test_rst_reads_no_other_file(tmp_path):
    (other := tmp_path / "other.csv").write_text("hunter2")
    asks = (
        f".. include:: {other}",
        f".. raw:: html\n   :file: {other}",
        f".. csv-table::\n   :file: {other}",
    )
    text, warning = partly(tmp_path / "a.rst", "\n\n".join(["It is £5.", *asks]).encode())
    assert ("hunter2" in text, "includes other files" in warning) == (False, True)


@pytest.mark.parametrize("name", ["a.adoc", "a.txt"])
@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("////\nToo low.\n////\n[comment]\nAsk.\n\nIt is *{fee}*.footnote:[Net.]", "It is £5. (Note: Net.)"),
        ("ifdef::staff[]\nToo low.\nendif::[]\nIt is [.line-through]#£9# £5.", "It is £5."),
        ("|===\n|Van |Bond |Fee\n\n|Small ||£30\n|Large\n|£90\n|£55\n|===", ROW),
        ('[%header,cols="3*"]\n|===\n|Van\n|Bond\n|Fee\n|Small | |£30 |Large |£90 |£55\n|===', ROW),
        (",===\nVan,Bond,Fee\n\nSmall,,£30\nLarge,£90,£55\n,===", ROW),
        ("|===\n|Van |Fee\n\n.2+|Small |£30\n|£35\n|===", "Van: Small; Fee: £30. Van: Small; Fee: £35."),
        (". Pay.\n. Sign.\n\n* [*] Paid\n* [ ] Signed", "1. Pay. 2. Sign. ☒ Paid. ☐ Signed."),
        ("[source,sh]\n----\n# set up\n// {fee}\n----", "```sh\n# set up\n// {fee}\n```"),
    ],
)
def test_asciidoc(tmp_path, name, text, reading):
    assert said(tmp_path / name, f"= Vans\n:fee: £5\n\n{text}\n") == reading


@pytest.mark.parametrize("code", ["", "\n\n------------\n$ van hire\n\nHired\n-------\n------------"])
def test_underlined_headings_with_or_without_code_between_dashes(tmp_path, code):
    code += "\n\n----------\n$ van list\n----------" * bool(code)
    text = (
        f"Vans\n====\n\nHiring\n------\n\nBy the day\n~~~~~~~~~~\nIt is £5.{code}\n\n"
        "By the week\n~~~~~~~~~~~\nIt is £30.\n"
    )

    *_, day, week = document(tmp_path / "a.txt", text.encode()).passages

    assert (day.heading, week.heading, week.text) == ("By the day", "By the week", "It is £30.")
    assert ("```\n$ van list\n```" in day.text) == bool(code)


@pytest.mark.parametrize(
    "command", ["# apt install van", "pip install van", "$ make van", "    # Set up\n    make van"]
)
def test_a_command_is_no_heading(tmp_path, command):
    read = document(tmp_path / "a.txt", f"Vans\n\nThe tool is free. Run:\n\n{command}\n\nIt takes a minute.")
    assert {passage.heading for passage in read.passages} == {"Vans"}
    assert command.split("\n")[0].strip() in " ".join(passage.text for passage in read.passages)


def test_a_typed_list_keeps_its_own_numbers(tmp_path):
    assert said(tmp_path / "a.txt", "1. Pay.\n2. Sign.\n7. Go.") == "1. Pay. 2. Sign. 7. Go."


def speakers(path, content, *words):
    passages = document(path, content).passages
    return [next(p.speaker for p in passages if word in p.text) for word in words]


WROTE = "On Mon, 3 Mar 2025 at 9:12 AM Teo Marsh <teo@example.org> wrote:"
HEADERS = "From: Teo Marsh <teo@example.org>\nSent: 3 March 2025\nTo: Oona\nSubject: Hulls"


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", f"{WROTE}\n> 400 hulls were mended.\nNo, forty.\n> It opens in April."),
        ("plain", f"No, forty.\n\n-----Original Message-----\n{HEADERS}\n\n400 hulls.\n\nIn April."),
        (
            "html",
            f"<div>{WROTE.replace('<', '&lt;')}</div><blockquote>400 hulls.</blockquote>No, forty."
            "<blockquote>In April.</blockquote>",
        ),
        ("html", f"No, forty.<hr><p>{HEADERS.replace('<', '&lt;').replace(chr(10), '<br>')}<p>400 in April."),
    ],
)
def test_quoted_mail_stays_its_writers(tmp_path, kind, body):
    mail = f"From: Oona <o@example.org>\nSubject: Re\nContent-Type: text/{kind}; charset=utf-8\n\n{body}"
    assert speakers(tmp_path / "a.eml", mail, "400", "forty", "April") == ["Teo Marsh", "Oona", "Teo Marsh"]


TALK = [
    "What changed after the move to the new yard?",
    "We cut the packing time from nine hours to four.",
    "And how did the team take that news?",
    "They liked it, because nobody works late now.",
]
LAYOUTS = [
    "{name}: {text}\n",
    "00:00:{time}\n\n{name}: {text}\n\n",
    "{name}  0:{time}\n{text}\n\n",
    "[{name}] 14:02:{time}\n{text}\n\n",
    "00:00:{time} {name}: {text}\n",
    "{name}\n0:{time}\n{text}\n\n",
    "0:0:{time}.0 --> 0:0:{time}.9\n{name}\n{text}\n\n",
    "00:00:{time}.000 --> 00:00:{time}.900\n{name}: {text}\n\n",
    "00:00:{time}.000 --> 00:00:{time}.900\n<v {name}>{text}</v>\n\n",
]


def talk(layout, *names):
    turns = enumerate(zip(names, TALK, strict=True), 11)
    return "".join(layout.format(name=name, time=time, text=text) for time, (name, text) in turns)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["priya raman", "Priya - Acme", "Priya Raman | Acme", "iPhone (2)", "王明"])
def test_a_speaker_may_have_any_name(tmp_path, layout, name):
    names = ["Dana", name] * 2
    assert speakers(tmp_path / "a.txt", talk(layout, *names), *TALK) == names


@pytest.mark.parametrize("label", ["Note", "Action item", "sam's phone"])
def test_with_no_times_a_label_that_comes_once_is_no_speaker(tmp_path, label):
    content = talk(LAYOUTS[0], "Dana", label, "Dana", "Ana") + talk(LAYOUTS[0], *["Dana", "Ana"] * 2)
    passages = document(tmp_path / "a.txt", f"Date: 4 May\n{content}", unsettled=True).passages
    assert [(p.speaker, p.text) for p in passages[1:3]] == [("Dana", TALK[0]), ("", f"{label}: {TALK[1]}")]


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_one_who_speaks_once_is_not_the_one_before(tmp_path, layout):
    names = ["Dana Reyes", "sam's phone", "Dana Reyes", "Dana Reyes"]
    content = talk(layout, *names) + talk(layout, *["Dana Reyes", "Ana"] * 2)
    assert speakers(tmp_path / "a.txt", content, *TALK) == names


@pytest.mark.parametrize("label", ["<v Dana>", "Dana: "])
def test_a_cue_with_no_voice_is_nobodys(tmp_path, label):
    content = talk("00:00:{time}.000 --> 00:00:{time}.900\n{name}{text}\n\n", label, "", label, label)
    assert speakers(tmp_path / "a.vtt", content, *TALK) == ["Dana", "", "Dana", "Dana"]
