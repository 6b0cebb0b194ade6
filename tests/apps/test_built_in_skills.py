"""The skills that come with Skillhub, and PhoneClaw's, which they stand in for."""

import json
import re
from pathlib import Path

import pytest
from django.conf import settings

from skillhub.engine.coercion import coerced
from skillhub.library import binding
from skillhub.library.models import Skill
from skillhub.skillformat import tool_key
from skillhub.transfer.direct import import_now

PHONECLAW = Path(__file__).resolve().parents[3] / "shared/data/phoneclaw"


def test_each_has_examples_and_a_chinese_translation_and_draws_no_warning(ada):
    skills = Skill.objects.filter(owner=None, team=None)
    assert len(skills) == len(list(settings.BUILT_IN_SKILLS_DIR.iterdir()))
    for skill in skills:
        assert binding.warnings(skill, ada) == [], skill.slug
        assert skill.file.examples, skill.slug
        assert skill.translation("zh-cn")["examples"], skill.slug


@pytest.mark.skipif(not PHONECLAW.is_dir(), reason="The public skill files are not on this machine.")
def test_phoneclaws_skills_have_all_their_tools_and_the_calls_that_they_show_fit(ada):
    list(import_now([str(PHONECLAW)], actor=ada, enable=True))
    skills = list(Skill.objects.filter(owner=ada))
    lists = binding.bind(skills, ada)
    assert [each.missing for each in lists] == [[]] * 7

    tools = {tool_key(name): tool for each in lists for name, tool in each.found.items()}
    texts = "\n".join(path.read_text() for path in PHONECLAW.glob("*/SKILL*.md"))
    calls = [json.loads(each) for each in re.findall(r"<tool_call>\s*(\{.*?\})\s*</tool_call>", texts, re.DOTALL)]
    assert len(calls) > 30
    searching = {"query": "tea", "question": "Which tea?", "planned_queries": ["green tea"]}
    assert tools["web_search"].checked_plan(ada, searching).arguments == {"query": "tea"}
    for call in calls:
        tool = tools[tool_key(call["name"])]
        tool.checked_plan(ada, coerced(tool.parameters, call["arguments"]))  # Raises if they do not fit.
