"""A new instance makes its tables at once. They must be the ones that an old instance reaches through migrations."""

import subprocess
import sys

from tests.backups.conftest import CHECKOUT
from tests.backups.steps import done

_OURS = "FROM sqlite_master AS t, pragma_{}(t.name) AS c WHERE t.type = 'table'"
SQLITE = [
    'SELECT t.name, c.name, lower(c.type), c."notnull", c.dflt_value, c.pk ' + _OURS.format("table_info"),
    'SELECT t.name, c."from", c."table", c."to" ' + _OURS.format("foreign_key_list"),
    'SELECT t.name, c."unique", (SELECT group_concat(name) FROM pragma_index_info(c.name)) '
    + _OURS.format("index_list"),
    "SELECT name, sql FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL",
    "SELECT name, length(sql) - length(replace(sql, 'CHECK', '')) FROM sqlite_master WHERE type = 'table'",
]
POSTGRESQL = [
    "SELECT table_name, column_name, data_type, character_maximum_length, is_nullable, column_default, is_identity "
    # The id in one of Django's own tables, which Skillhub leaves empty, differs in width.
    "FROM information_schema.columns WHERE table_schema = 'public' AND table_name != 'auth_group_permissions'",
    "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
    "SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint "
    "WHERE connamespace = 'public'::regnamespace",
]


def test_a_new_database_is_the_same_as_a_migrated_one(instance, mode):
    new, migrated = instance(mode), instance(mode)
    done(new.run("adduser", "ada@example.com"))
    migrate = [sys.executable, "manage.py", "migrate"]
    subprocess.run(migrate, cwd=CHECKOUT, env=migrated.environment, check=True, capture_output=True)

    for question in [*(POSTGRESQL if new.team else SQLITE), "SELECT app, name FROM django_migrations"]:
        assert sorted(new.sql(question), key=repr) == sorted(migrated.sql(question), key=repr) != []
