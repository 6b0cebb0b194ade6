import random

import pytest
from django.core.exceptions import ValidationError

from skillhub.library import actions as library
from skillhub.library import binding, drafts
from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill
from skillhub.sharing import following, merging, proposals
from skillhub.teams import actions as teams
from tests.sharing.texts import MAILING, add_tool, skill
from tests.support.library import publish

CONFLICT = "<<<<<<< yours\n{}=======\n{}>>>>>>> upstream\n"


def fresh(own):
    return Skill.objects.get(pk=own.pk)


def tools_of(own):
    return binding.bind([fresh(own)], own.owner)[0]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nB\nc\n", "a\nB\nc\nd\n", "a\nB\nc\nd\n"),
        ("b\nc\n", "a\nb\n", "b\n"),
        ("\ufeffA\r\nb\r\nc", "a\nb\nC\n", "\ufeffA\r\nb\r\nC\r\n"),
        ("a\r\nb\r\nc\r\n", "a\nX\nc\n", "a\r\nX\r\nc\r\n"),
        ("a\nX\nc\n", "a\nY\nc\n", "a\n" + CONFLICT.format("X\n", "Y\n") + "c\n"),
        ("a\nc\n", "a\nY\nc\n", "a\n" + CONFLICT.format("", "Y\n") + "c\n"),
        ("a\nb\nc\nX\n", "a\nb\nc\nY\n", "a\nb\nc\n" + CONFLICT.format("X\n", "Y\n")),
    ],
)
def test_merge(ours, theirs, expected):
    assert merging.merge("a\nb\nc\n", ours, theirs) == (expected, "<<<" not in expected)


def test_a_merge_loses_no_new_line_and_a_clean_one_revives_none():
    chance = random.Random(5)
    base = [f"old {number}\n" for number in range(12)]

    def edited(side):
        choices = [([line], [], [f"{side} {line}"], [line, f"{side} {line}"]) for line in base]
        return [line for each in choices for line in chance.choices(each, (12, 1, 1, 1))[0]]

    for _ in range(300):
        ours, theirs = edited("ours"), edited("theirs")
        text, is_clean = merging.merge(*map("".join, (base, ours, theirs)))
        wanted = {*ours, *theirs} - set(base) | set(ours) & set(theirs)
        lines = set(text.splitlines(keepends=True))
        assert lines == wanted if is_clean else lines > wanted


def test_a_fork_keeps_the_teams_tools_through_saves_while_its_owner_is_a_member(team, ada, bo):
    add_tool(ada)
    shared = publish(team, skill(tools="track"), ada)
    library.set_enabled(shared, True, actor=bo)
    fork = following.fork(shared, actor=bo)
    add_tool(bo, url="https://elsewhere.example/")
    with drafts.editing(drafts.open_skill(fork, bo), writer="tab") as draft:
        drafts.set_text(draft, skill("Mine.", tools="track"))
    assert drafts.load(draft, bo).tools.bindings == shared.bindings
    drafts.save(draft, actor=bo)
    assert (tools_of(fork).bindings, fork.switches.count()) == (shared.bindings, 1)
    proposal = proposals.propose(team, actor=bo, source=fork)
    assert (proposal.skill, proposal.gains) == (shared, [])

    teams.leave(team, bo)
    assert (tools_of(fork).missing, following.upstream_of(fresh(fork))) == (["track"], None)


def test_a_fork_is_of_the_version_that_one_runs(team, ada, bo):
    library.set_enabled(publish(team, skill(), ada), True, actor=bo)
    upstream = following.upstream_of(fork := following.fork(publish(team, MAILING, ada), actor=bo))
    assert (fork.version.text, upstream.gains) == (skill(), ["can now send mail (outlook_send_mail)"])


def test_taking_upstream_merges_text_files_and_tools(team, ada, bo):
    files = {"gone.md": b"x", "both.md": b"a\nb\nc\n"}
    fork = following.fork(publish(team, skill("One.\n\nTwo."), ada, files), actor=bo)
    mine = files | {"both.md": b"A\nb\nc\n", "mine.md": b"m"}
    library.change_skill(fork, skill("One.\n\nMine."), files=mine, actor=bo)
    add_tool(ada)
    shared = publish(team, skill("Theirs.\n\nTwo.", tools="track"), ada, {"both.md": b"a\nb\nC\n"})
    assert following.take_upstream(fork, shared.version, actor=bo) is None
    fork = fresh(fork)
    assert fork.version.text == skill("Theirs.\n\nMine.", tools="track")
    assert dict(StoredFiles(fork.version)) == {"both.md": b"A\nb\nC\n", "mine.md": b"m"}
    assert (tools_of(fork).bindings, following.upstream_of(fork).is_behind) == (shared.bindings, False)


def test_a_conflict_keeps_both_sides_and_counts_as_taken_only_once_it_is_saved(team, ada, bo):
    fork = following.fork(publish(team, skill(), ada, {"a.png": b"\0"}), actor=bo)
    library.change_skill(fork, skill("Mine."), files={"a.png": b"\0m"}, actor=bo)
    shared = publish(team, skill("Theirs."), ada, {"a.png": b"\0t"})
    draft = following.take_upstream(fork, shared.version, actor=bo)
    assert CONFLICT.format("Mine.\n", "Theirs.\n") in draft.text
    assert dict(StoredFiles(draft)) == {"a.png": b"\0m", "a.upstream.png": b"\0t"}
    assert (fresh(fork).version.text, following.upstream_of(fresh(fork)).is_behind) == (skill("Mine."), True)
    drafts.save(draft, actor=bo)
    assert not following.upstream_of(fresh(fork)).is_behind
    with pytest.raises(ValidationError, match="conflict"):
        proposals.propose(team, actor=bo, source=fork)
