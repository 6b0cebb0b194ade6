import pytest
from django.core.exceptions import PermissionDenied
from django.template.loader import render_to_string

from skillhub.teams import actions as teams
from skillhub.tools import actions
from skillhub.tools.access import all_tools, some_tools
from skillhub.tools.built_in import BUILT_IN
from skillhub.tools.http import HttpTool
from skillhub.tools.sandbox import actions as sandbox
from skillhub.tools.sandbox.shell import OwnCommand
from skillhub.tools.shared.access import by_refs
from skillhub.tools.shared.actions import freeze
from skillhub.tools.shared.models import FrozenTool, SlotValue
from tests.shared_tools.steps import AUTHORS_KEY, own_tool, publish
from tests.support.sandbox import need_bubblewrap
from tests.web.steps import call


def shared_with(user, refs=(), keys=()):
    return [tool for tool in some_tools(user, refs=refs, keys=keys) if tool.ref.startswith("shared:")]


def edited(tool, url, **more):
    actions.change_tool(tool.row, actions.Definition(tool.name, url, **more))
    tool.row.refresh_from_db()
    return HttpTool(tool.row)


def test_an_administrators_tool_works_for_a_member_and_outlasts_its_author(ada, bo, team, site):
    own = own_tool(ada, f"{site.origin}/v1/parcels/{{code}}?format=json", headers="Accept: text/csv")
    ref = freeze(own, team, actor=ada).ref
    edited(own, f"{site.origin}/elsewhere")
    ada.delete()
    [tool] = shared_with(bo, [ref])
    assert tool.need(bo) is None
    assert call(tool, bo, {"code": "a/../b?c"}) == "HTTP 200\nok"
    assert [(each.target, each.headers["Accept"]) for each in site.received] == [
        ("/v1/parcels/a%2F..%2Fb%3Fc?format=json", "text/csv")
    ]


def test_it_is_found_only_by_reference_and_only_by_members(ada, bo, team, people):
    tool = publish(ada, team, "https://parcels.example/")
    assert shared_with(bo, keys=["track"]) == shared_with(people("root", is_admin=True), [tool.ref]) == []
    assert tool.ref not in [each.ref for each in all_tools(bo)]
    assert list(by_refs([tool.ref, "shared:x", "shared:" + "9" * 30, "custom:1"])) == [tool.ref]
    teams.leave(team, bo)
    assert shared_with(bo, [tool.ref]) == []


def test_a_rotated_key_gives_the_same_tool_and_any_other_change_a_new_one(ada, team, site):
    own = own_tool(ada, f"{site.origin}/hook/first?key=first", headers="X-Key: first")
    first = freeze(own, team, actor=ada)
    rotated = edited(own, f"{site.origin}/hook/second?key=second", headers="X-Key: second")
    assert freeze(rotated, team, actor=ada).ref == first.ref
    call(first, ada, {})
    assert (site.received[0].target, site.received[0].headers["X-Key"]) == ("/hook/second?key=second", "second")
    moved = edited(own, f"{site.origin}/v2/hook/second?key=second", headers="X-Key: second")
    assert freeze(moved, team, actor=ada).ref != first.ref


def test_no_secret_is_copied_from_anywhere_in_the_tool(ada, team):
    parameters = {"type": "object", "properties": {"q": {"type": "string", "description": f"Try {AUTHORS_KEY}"}}}
    url, headers = "https://a.example/PLANTED-1?token=PLANTED-2", f"Cookie: a={AUTHORS_KEY}; b=c\n?k=PLANTED-3"
    tool = publish(ada, team, url, headers=headers, description=f"Uses {AUTHORS_KEY}.", parameters=parameters)
    assert "PLANTED" not in str([*FrozenTool.objects.values(), tool.sheet, tool.parameters, tool.place])
    assert tool.description == "Uses [hidden]."


def test_a_write_asks_whatever_its_author_chose_and_the_sheet_shows_the_rest(ada, team):
    tool = publish(ada, team, "https://a.example/{id}?key=abc", method="DELETE", risky=False, sends_out=False)
    assert tool.plan(ada, {"id": "1"}).effects.risky
    assert not tool.effects.always_asks
    assert (tool.kind, tool.address, tool.is_built_in) == ("http", "https://a.example/{id}?key=‹key›", False)
    wanted = {"Method": "DELETE", "Ask first": "Yes", "Its arguments leave your own systems": "No"}
    assert wanted.items() <= dict(tool.sheet).items()
    assert not publish(ada, team, "https://a.example/", "read").effects.risky


def test_only_what_the_actor_may_use_goes_to_a_team_of_theirs(ada, bo, team):
    own, others = own_tool(ada, "https://a.example/?key=abc"), teams.create_team("Other", actor=bo)
    shared = freeze(own, team, actor=ada)
    assert [freeze(tool, team, actor=bo) for tool in (BUILT_IN[0], shared)] == [BUILT_IN[0], shared]
    copy = freeze(shared, others, actor=bo)
    assert (copy.ref != shared.ref, copy.sheet) == (True, shared.sheet)
    assert not SlotValue.objects.filter(team=others).exists()
    for tool, to, actor in [(own, team, bo), (own, others, ada), (copy, team, ada)]:
        with pytest.raises(PermissionDenied):
            freeze(tool, to, actor=actor)


def test_a_command_is_shown_whole_and_runs_for_a_member(ada, bo, team):
    need_bubblewrap()
    command = f"# <b>\u202e{'x' * 5000}\necho hello {{who}}"
    parameters = {"type": "object", "properties": {"who": {"type": "string"}}}
    row = sandbox.create_tool(sandbox.Definition("greet", command, parameters=parameters), actor=ada)
    tool = freeze(OwnCommand(row), team, actor=ada)
    row.delete()
    assert dict(tool.sheet)["Command"] == tool.plan(bo, {"who": "Bo"}).look.facts["code"] == command
    page = render_to_string("shared/tool.html", {"tool": tool, "user": bo})
    assert f'&lt;b&gt;<mark class="invisible">U+202E</mark>{"x" * 5000}' in page
    assert tool.effects.always_asks
    assert call(tool, bo, {"who": "$(id)"}).text.strip() == "hello $(id)"
