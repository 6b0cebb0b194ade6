from django.conf import settings

from skillhub.skillformat import parse


def starters(folder):
    files = {path.name: parse(path.read_text(encoding="utf-8")) for path in folder.glob("*.md")}
    return {name: (file.tools, file.declared_type, len(file.examples), file.warnings) for name, file in files.items()}


def test_the_chinese_starters_differ_only_in_their_words():
    english = starters(settings.STARTERS_DIR)
    assert english
    assert starters(settings.STARTERS_DIR / "zh-hans") == english
