import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_each_promise_names_tests_that_exist():
    source = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    rows = re.findall(r"^\| .+ \| (`.+`) \|$", (ROOT / "docs/security.md").read_text(), re.MULTILINE)
    names = re.findall(r"`(\w+)`", " ".join(rows))
    assert names
    assert [name for name in names if f"def test_{name}(" not in source] == []


def test_links_lead_to_pages_and_the_readme_lists_them_all():
    links = {page: re.findall(r"\]\(([\w./-]+\.(?:md|png))(?:#[\w-]+)?\)", page.read_text()) for page in PAGES}
    assert [(page.name, each) for page in PAGES for each in links[page] if not (page.parent / each).exists()] == []
    assert {ROOT / each for each in links[PAGES[0]]} >= set(PAGES[1:])
