"""The flags that several commands share."""

import sys
from typing import Annotated

from typer import Option

ThreadId = Annotated[str, Option("--thread", metavar="ID", help="The thread.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Sources = Annotated[
    list[str] | None,
    Option(
        "--source",
        metavar="PATH|URL",
        help="A file, folder or web page; - reads stdin. Repeatable.",
    ),
]
Web = Annotated[
    bool | None, Option("--web/--no-web", help="Search the web. By default, only with no --source.")
]
Words = Annotated[
    int | None, Option(metavar="N", help="The length, from 100 to 40000. Each format has a default.")
]
Format = Annotated[
    str | None,
    Option(
        metavar="F",
        help="article, blog, howto, comparison, report, opinion, case-study, announcement, newsletter, "
        "email, social, x-thread, or a TOML file.",
    ),
]
Language = Annotated[str | None, Option(metavar="L", help="A name or a code. By default, the topic's own.")]
Audience = Annotated[str | None, Option(metavar="TEXT", help="Who it is for.")]
Voice = Annotated[
    list[str] | None, Option(metavar="FILE", help="A style guide, whose rules are enforced. Repeatable.")
]
Client = Annotated[str | None, Option(metavar="NAME", help="A client, by name or as a TOML file.")]
Sections = Annotated[
    int | None, Option(metavar="N", help="How many sections. By default, as the plan needs.")
]
Depth = Annotated[
    str | None, Option(metavar="D", help="standard, or deep to read as much as the model can take.")
]
Keyword = Annotated[
    str | None, Option(metavar="TEXT", help="A search phrase for the title, the opening and a heading.")
]
Start = Annotated[str | None, Option(metavar="DATE", help="The day of the first post, as YYYY-MM-DD.")]
OnlySites = Annotated[
    list[str] | None, Option("--only-site", metavar="HOST", help="Search this site alone. Repeatable.")
]
SkipSites = Annotated[
    list[str] | None,
    Option("--skip-site", metavar="HOST", help="Leave this site out of a search. Repeatable."),
]
Notes = Annotated[str | None, Option(metavar="TEXT", help="Facts and wishes that every section may use.")]
Citations = Annotated[
    str | None, Option(metavar="STYLE", help="numbered, links or none. Each format has a default.")
]
Platforms = Annotated[
    list[str] | None,
    Option(
        "--platform",
        metavar="P",
        help="x, linkedin, instagram, facebook, threads, bluesky, mastodon. Repeatable.",
    ),
]
Posts = Annotated[int | None, Option(metavar="N", help="How many social posts in all. By default, 7.")]
Model = Annotated[
    str | None, Option(metavar="M", help="One model for every role, as provider:name, or default.")
]
MaxCost = Annotated[
    float | None, Option(metavar="USD", help="Pause before a call that could cross this cost.")
]
MaxTokens = Annotated[
    int | None, Option(metavar="N", help="Pause before a call that could cross this many tokens.")
]
Wait = Annotated[bool, Option("--wait", help="Sleep through a daily quota instead of pausing.")]
Strict = Annotated[
    bool | None, Option("--strict/--no-strict", help="Fail rather than write an unsourced section.")
]
Detach = Annotated[bool, Option("--detach", help="Run in the background.")]
Review = Annotated[bool, Option("--review", help="Stop for approval of the outline and of the draft.")]
Out = Annotated[
    str | None, Option(metavar="FILE", help="A .md, .html, .docx or .json file, or - for stdout.")
]
Force = Annotated[
    bool, Option("--force", help="Replace a file that the thread did not write, or that you edited.")
]
FrontMatter = Annotated[
    bool | None,
    Option("--front-matter/--no-front-matter", help="Start Markdown with its title, slug and other fields."),
]


def debugging() -> bool:
    return "--debug" in sys.argv[1:]
