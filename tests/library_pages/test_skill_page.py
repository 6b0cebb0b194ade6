import re

from skillhub.library import actions as library
from skillhub.library.models import Skill
from skillhub.sharing import curation, following, proposals, reviewing
from skillhub.tools import actions as tools
from tests.library_pages.visits import post, read, text, words
from tests.support.library import publish

TRICKS = """<script>alert(1)</script> <b hx-get="/x">bold</b> [link](javascript:alert(1))
![a](https://far.example/a.png) ![b][ref] <img src="https://far.example/c.png">
pay\u202egpj `co\u200bde` &#x2066; [titled](https://far.example "a>b\u2060")

[ref]: https://far.example/b.png"""


def test_a_strangers_words_stay_text_and_what_is_invisible_shows(ada, team, bo):
    skill = publish(team, text(body=TRICKS), bo, {"<i>.md": TRICKS.encode()})
    proposal = proposals.propose_content(team, text(body=TRICKS + "!"), {}, actor=bo, note=TRICKS)
    reviewing.comment(proposal, TRICKS, actor=bo)
    here = f"/library/{skill.pk}"
    for path in (here, f"{here}/versions", f"{here}/versions/1/file?path=<i>.md", proposal.path):
        main = ada.client.get(path).text.partition("<main")[2].partition("</main>")[0]
        assert not re.search(r'<(script|img|b|i)\b|href="javascript', main), path
        assert not re.search("[\u202e\u200b\u2066]", main), path
        assert all(f">U+{code}</mark>" in main for code in ("202E", "200B", "2060")), path


def test_a_bundled_page_is_shown_as_text_and_downloaded_as_bytes(ada, team):
    page = b"<svg onload='alert(1)'/>\r\n"
    file = f"/library/{publish(team, text(), ada, {'a b.svg': page, 'logo.png': bytes(range(256))}).pk}/versions/1/file"
    assert "<svg onload='alert(1)'/>" in read(ada, file, path="a b.svg")
    assert "Download it to see it" in read(ada, file, path="logo.png")
    reply = ada.client.get(file, {"path": "a b.svg", "download": ""})
    assert (reply.content, reply["Content-Type"]) == (page, "application/octet-stream")
    assert (reply["Content-Disposition"], reply["X-Content-Type-Options"]) == (
        'attachment; filename="a b.svg"',
        "nosniff",
    )
    assert ada.client.get(file, {"path": "other"}).status_code == 404


def test_each_tool_says_what_this_user_must_connect(ada, team, bo):
    tools.create_tool(tools.Definition("stock", "https://shop.example/s", headers="X-Key: hunter2hunter2"), actor=ada)
    skill = publish(team, text(tools="stock, gcal_list_events, nowhere"), ada)
    reply = bo.client.get(f"/library/{skill.pk}")
    assert "hunter2" not in reply.text
    assert re.search(rf'<button[^>]*value="/library/{skill.pk}" hx-post=', reply.text)
    for expected in ("can read your Google calendar", "reaches shop.example", "nowhere Missing"):
        assert expected in words(reply)
    assert "Ready for you" not in words(reply)


def test_accept_takes_the_version_that_was_shown_and_no_later_one(ada, team, bo):
    skill = publish(team, text(), ada)
    library.set_enabled(skill, True, actor=bo)
    publish(team, text(body="Search first.", tools="web_search"), ada)
    page = read(bo, f"/library/{skill.pk}")
    assert "Version 2 waits for you to accept it" in page
    assert "Be brief." in page
    publish(team, text(tools="web_search, outlook_send_mail"), ada)
    page = words(post(bo, f"/library/{skill.pk}/versions/2/accept"))
    assert "Version 3 waits for you to accept it It gains power can now send mail" in page
    assert following.subscription_of(skill, bo).version.number == 2


def test_pin_follow_and_roll_back(ada, team, bo):
    here = f"/library/{publish(team, text(tools='web_search'), ada).pk}"
    publish(team, text(body="Be kind."), ada)
    assert "Compared with version 2, it can now" in read(bo, f"{here}/versions/1")
    assert "Version 1 , pinned" in words(post(bo, f"{here}/versions/1/pin"))
    assert "Version 2 , following updates" in words(post(bo, f"{here}/follow"))
    assert post(bo, f"{here}/versions/1/roll-back").status_code == 403
    assert "Version 3 now has what version 1 had" in words(post(ada, f"{here}/versions/1/roll-back"))
    assert "already the same as version 1" in words(post(ada, f"{here}/versions/1/roll-back"))


def test_a_proposals_content_is_no_version(ada, team, bo):
    skill = publish(team, text(), ada)
    proposals.propose_content(team, text(body="Unreviewed."), {}, actor=bo)
    for ending in ("", "/file", "/pin", "/accept", "/roll-back"):
        assert ada.client.post(f"/library/{skill.pk}/versions/0{ending}").status_code == 404


def test_settings_are_for_editors_and_keep_what_was_refused(ada, team, bo, join):
    skill = publish(team, text(), ada)
    here = f"/library/{skill.pk}/settings"
    assert bo.client.get(here).status_code == bo.client.get(f"/library/{skill.pk}/edit").status_code == 403
    assert "No member of this team" in words(post(ada, here, part="editor", email=join("outsider").email))
    post(ada, here, part="editor", email=f" {bo.email.upper()} ")
    assert 'value="hr, sales-ops"' in post(bo, here, part="tags", tags="Sales Ops; HR,,hr").text
    long = "why " * 100 + "so"
    reply = post(bo, here, part="deprecation", reason=long)
    assert "Shorten it to 300" in reply.text
    assert long in reply.text
    post(bo, here, part="deprecation", reason="Use Voice.")
    assert "Deprecated. Use Voice." in read(bo, f"/library/{skill.pk}")
    assert "Use Voice." not in post(bo, here, undeprecate=1).text
    assert post(bo, f"/library/{skill.pk}/recommend", recommended=1).status_code == 403
    post(ada, f"/library/{skill.pk}/recommend", recommended=1)
    assert "Tone Recommended" in read(bo, "/library")
    assert post(bo, here, remove=ada.pk).status_code == 403
    post(ada, here, remove=bo.pk)
    assert bo.client.get(here).status_code == 403


def test_a_withdrawal_can_be_undone_and_old_chips_still_lead_to_the_skill(ada, team, bo):
    skill = publish(team, text(), ada)
    assert f'action="/library/{skill.pk}/reinstate"' in post(ada, f"/library/{skill.pk}/withdraw").text
    assert "This skill is withdrawn" in read(bo, f"/skills/{skill.pk}")
    assert "has been withdrawn" in words(post(bo, f"/library/{skill.pk}/fork"))
    post(ada, f"/library/{skill.pk}/reinstate")
    assert not Skill.objects.get(pk=skill.pk).withdrawn


def test_a_fork_takes_the_skills_place_and_clashing_changes_go_to_the_editor(ada, team, bo):
    skill = publish(team, text(), ada)
    assert "Upstream is version 1 of Tone in Acme" in words(post(bo, f"/library/{skill.pk}/fork"))
    assert "takes this one's place" in read(bo, f"/library/{skill.pk}")
    assert 'already have a skill named "Tone"' in words(post(bo, f"/library/{skill.pk}/fork"))
    fork = library.change_skill(Skill.objects.get(owner=bo), text(body="Be mine."), actor=bo)
    publish(team, text(body="Be theirs."), ada)
    assert "Upstream changed" in read(bo, "/skills")
    page = words(post(bo, f"/skills/{fork.pk}/upstream/2"))
    assert "clash with yours" in page
    assert "Be mine. ======= Be theirs." in page
    curation.withdraw(skill, actor=ada)
    assert "Take these changes" not in read(bo, f"/skills/{fork.pk}/upstream")


def test_a_version_that_one_could_move_to_is_compared_with_ones_own(ada, team, bo):
    skill = publish(team, text(), ada)
    following.follow(skill, actor=bo)
    for body in ("Two.", "Three."):
        publish(team, text(body=body, tools="web_search"), ada)
    newest = f"/library/{skill.pk}/versions/3"
    assert "Gains power Compared with version 1 can now search the web" in read(bo, newest)
    assert "Gains no power Compared with version 2" in read(bo, newest, against=2)
    assert "Gains no power Compared with version 2" in read(ada, newest)
