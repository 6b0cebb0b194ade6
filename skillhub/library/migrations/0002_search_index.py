from typing import Any

from django.db import migrations

STATEMENTS = {
    # The ascii tokenizer leaves all other scripts alone: `library.search` has already cut the words.
    "sqlite": ["CREATE VIRTUAL TABLE library_words USING fts5(words, tokenize=ascii, detail=none, columnsize=0)"],
    "postgresql": [
        "CREATE TABLE library_words (skill_id bigint PRIMARY KEY, words tsvector NOT NULL)",
        "CREATE INDEX library_words_gin ON library_words USING gin (words)",
    ],
}


def create(_: Any, editor: Any) -> None:
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


def drop(_: Any, editor: Any) -> None:
    editor.execute("DROP TABLE library_words")


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
