"""The cases of the built-in skills. Whether a model passes them is for `skillhub eval skills` to say."""

import pytest
from django.conf import settings

from skillhub.evals import actions
from skillhub.library.models import Skill
from skillhub.skillformat import tool_key
from skillhub.tools.built_in import BUILT_IN

SLUGS = sorted(path.parent.name for path in settings.BUILT_IN_SKILLS_DIR.glob("*/SKILL.md"))


def test_each_has_valid_cases_that_name_only_its_tools_and_their_arguments():
    for slug in SLUGS:
        file, suite = actions.read(Skill.objects.get(slug=slug).version)
        cases = [entry.case for entry in suite.entries]
        assert (suite.errors, suite.warnings) == ([], []), slug
        assert any(case.checks for case in cases), slug
        assert {case.should_trigger for case in cases} == {True, False}, slug
        listed = {tool_key(tool.name): tool for tool in BUILT_IN if tool_key(tool.name) in map(tool_key, file.tools)}
        for check in (each for case in cases for each in case.checks if each.is_about_tools and each.value != "*"):
            assert check.arguments.keys() <= listed[tool_key(check.value)].parameters["properties"].keys(), check


@pytest.mark.parametrize(
    ("slug", "number", "tool", "arguments"),
    [
        ("calendar", 2, "calendar_create_event", {"title": "Haircut", "start": "Wednesday at 10am"}),
        ("reminders", 1, "reminders_create", {"title": "Water the ferns", "due": "tomorrow at 6pm"}),
        ("reminders", 2, "reminders_complete", {"id": "7", "title": "Return the library books"}),
        ("contacts", 2, "contacts_upsert", {"name": "Tomas Berg", "email": "tomas@example.com"}),
        ("clipboard", 2, "clipboard_write", {"text": "gate B14"}),
        ("google-calendar", 3, "gcal_delete_event", {"event_id": "e1", "title": "Choir practice"}),
    ],
)
def test_a_model_that_does_as_the_skill_says_passes_with_no_permission_given(
    play, model, slug, number, tool, arguments
):
    version = Skill.objects.get(slug=slug).version
    case = [entry.case for entry in actions.read(version)[1].entries if entry.case.needs_model][number - 1]
    model.will_call(tool, **arguments)
    result = play(text=version.text, **case.written())
    assert result.verdict == "passed", result.findings
