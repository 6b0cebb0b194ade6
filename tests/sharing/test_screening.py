import pytest
from django.core.exceptions import ValidationError

from skillhub.library import actions as library
from skillhub.sharing import curation, proposals, reviewing
from skillhub.sharing.models import Proposal
from skillhub.tools.mcp.models import Server
from tests.library_pages.visits import read
from tests.sharing.texts import add_tool, skill
from tests.support.library import publish

ORIGIN = "https://api.example.com"


@pytest.mark.parametrize(
    ("rest", "headers", "repeated"),
    [
        ("/", "Authorization: Bearer sunshine", "sunshine"),
        ("/", "Authorization: Basic Ym86dGVhcG90cw==", "teapots"),
        ("/", "Cookie: theme=dark; sid=9f8a7b6c5d4e", "9f8a7b6c5d4e"),
        ("/?api_key=open%2Bsesame", "", "open%2Bsesame"),
        ("/in/9f8a7b6c5d4e", "", "9f8a7b6c5d4e"),
    ],
)
def test_a_secret_of_any_of_the_authors_tools_is_not_published(bo, team, rest, headers, repeated):
    add_tool(bo, url=ORIGIN + rest, headers=headers)
    line = f"One.\r\nUse {repeated}."
    for place, text, files, note in [
        ("SKILL.md, line 6,", skill(line), {}, ""),
        ("a/b.txt, line 2,", skill(), {"a/b.txt": line.encode()}, ""),
        ("b.txt, line 2,", skill(), {"b.txt": line.encode("utf-16")}, ""),
        ("The name of a bundled file", skill(), {f"{repeated}.txt": b"1"}, ""),
        ("The note, line 2,", skill(), {}, line),
    ]:
        with pytest.raises(ValidationError) as refusal:
            proposals.propose_content(team, text, files, actor=bo, note=note)
        assert refusal.value.message.startswith(f"{place} repeats a secret of your tool for {ORIGIN}")
        assert repeated not in refusal.value.message
    assert not Proposal.objects.exists()


def test_the_page_and_the_api_say_where_a_servers_secret_is(bo, team):
    Server.objects.create(owner=bo, name="s", url=f"{ORIGIN}/mcp", origin=ORIGIN, headers="X-Key: sunshine2")
    own = library.create_skill(skill("Send sunshine2."), actor=bo)
    reply = bo.api("post", f"teams/{team.pk}/proposals", {"skill": own.pk})
    assert reply.status_code == 422
    for said in (reply.text, read(bo, f"/skills/{own.pk}/publish")):
        assert ("SKILL.md, line 5, repeats a secret" in said, "sunshine2" in said) == (True, False)


def test_plain_settings_and_other_peoples_secrets_refuse_nothing(ada, bo, team):
    add_tool(bo, url=f"{ORIGIN}/parcels?user=robert", headers="X-Region: europe\nX-Key: secret")
    add_tool(ada, headers="X-Key: 9f8a7b6c5d4e")
    assert publish(team, skill("robert, the secretary, tracks parcels in europe: 9f8a7b6c5d4e"), bo).current


def rename(row, name, actor):
    row.refresh_from_db()
    return proposals.propose_content(row.team, skill(name=name), {}, actor=actor, skill=row, base=row.current)


def test_no_two_skills_of_a_team_share_a_name(ada, bo, team):
    orders, tone = (publish(team, skill(name=name), bo) for name in ("orders", "Tone"))
    with pytest.raises(ValidationError, match="/orders already goes by"):
        rename(tone, "Orders!", bo)
    first, second = rename(tone, "House Voice", bo), rename(orders, "house-voice", bo)
    assert 'changes its name from "Tone" to "House Voice"' in read(ada, first.path)
    reviewing.approve(first, actor=ada)
    for take_it in (lambda: reviewing.approve(second, actor=ada), lambda: publish(team, skill(name="house voice"), bo)):
        with pytest.raises(ValidationError, match="/tone already goes by"):
            take_it()
    assert "House Voice Sets the house style. /tone" in read(bo, "/library")

    reviewing.approve(rename(tone, "Tone", bo), actor=ada)
    reviewing.approve(second, actor=ada)
    with pytest.raises(ValidationError, match="/orders already goes by"):
        curation.roll_back(tone, tone.versions.get(number=2), actor=ada)
