from django.conf import settings

from skillhub.core.static_files import joined


def test_imports_are_written_in_where_they_stand(tmp_path):
    sheets = {"all": '@import "a.css";\n@import "b.css";', "a": r'p { content: "\1…"; }', "b": "i {}"}
    for name, text in sheets.items():
        (tmp_path / f"{name}.css").write_text(text, "utf-8")
    assert joined(tmp_path / "all.css") == sheets["a"] + "\ni {}"


def test_no_stylesheet_is_served_with_an_import_left():
    sheets = list(settings.STATICFILES_DIRS[0].glob("css/*.css"))
    assert sheets
    assert [sheet.name for sheet in sheets if "@import" in joined(sheet)] == []
