"""The manual against the code."""

import re
from pathlib import Path

import pytest

from skillhub.accounts.scopes import SCOPES
from skillhub.cli import skillhub
from skillhub.tools.built_in import BUILT_IN

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]}
MANUAL = "\n".join(PAGES.values())


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    found = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall(r"(?m)^#+ (.+)", prose(page))}


def test_each_promise_names_tests_that_exist():
    source = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    rows = re.findall(r"^\| .+ \| (`.+`) \|$", (ROOT / "docs/security.md").read_text(), re.MULTILINE)
    names = re.findall(r"`(\w+)`", " ".join(rows))
    assert names
    assert [name for name in names if f"def test_{name}(" not in source] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_pages_and_their_headings(page):
    assert [(to.name, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))] == []


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert set(pages) - {to for to, _ in links(readme)} == set()


def test_the_settings_are_those_that_the_code_reads():
    source = "".join(path.read_text() for path in (ROOT / "skillhub").rglob("*.py"))
    assert set(re.findall(r"SKILLHUB_[A-Z_]+", MANUAL)) == set(re.findall(r'"(SKILLHUB_[A-Z_]+)"', source))


def test_numeric_settings_are_given_with_their_defaults():
    defaults = re.findall(r'\("(SKILLHUB_\w+)", ([\d_]+)', (ROOT / "skillhub/settings.py").read_text())
    assert defaults
    rows = [line for line in MANUAL.splitlines() if line.startswith("|")]
    for name, default in defaults:
        assert any(f"`{name}`" in row and re.search(rf"\b{int(default):,}\b", row) for row in rows), name


def test_commands_and_their_options_are_documented_and_exist():
    options = {name: {flag for each in it.params for flag in each.opts} for name, it in skillhub.commands.items()}
    shown = re.findall(r"(?m)(?:^|`|bin/|\$\(|\| )skillhub ([a-z]+)([^`|\n#]*)", MANUAL)
    assert {name for name, _ in shown} == set(options)
    for name, rest in shown:
        assert set(re.findall(r"--[\w-]+", rest)) <= options[name], f"skillhub {name}{rest}"
    assert [flag for flags in options.values() for flag in flags if flag.startswith("--") and flag not in MANUAL] == []


def test_every_scope_and_built_in_tool_is_named():
    assert [name for name in [*SCOPES, *(tool.name for tool in BUILT_IN)] if f"`{name}" not in MANUAL] == []


def test_the_files_that_it_names_exist():
    paths = re.findall(r"[` ]((?:\w+/)+[\w-]+\.(?:py|js|txt))\b", "\n".join(map(prose, PAGES)))
    assert paths
    paths += [name.replace(".", "/") + ".py" for name in re.findall(r"python -m (bench\.[a-z_]+)", MANUAL)]
    paths = [path.replace("bench/everything.py", "bench/everything/__main__.py") for path in paths]
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / "skillhub" / path).exists())] == []
