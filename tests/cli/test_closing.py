import re

import agency
from tests.support.command import BEES, TOPIC
from tests.support.web import FakeWeb


def test_the_summary_says_what_was_cut(cli, provider):
    invented = " ".join(f"A honeybee weighs {tonnes} tonnes." for tonnes in range(995, 1000))
    provider.scripts["prose"] = f"A honeybee uses the sun as her main compass. {invented}"
    provider.scripts |= {kind: {"fixes": []} for kind in ("Edited", "Resized", "Mends")}

    said = cli("run", "The sun compass of the honeybee", "--source", BEES, "--words", 100).err

    cut = agency.show(1).report["cut"]
    assert len(re.findall(r"^  Cut “A honeybee weighs 99\d tonnes\.” \(.+\)$", said, re.M)) == 3
    assert f"And {cut - 3} more. See all with: agency export --thread 1" in said


def test_and_which_services_were_searched(cli, provider):
    with FakeWeb() as web:
        said = cli("run", TOPIC, "--words", 200, env=web.settings("wikipedia")).err

    assert "\nWeb search: Wikipedia.\n" in said
