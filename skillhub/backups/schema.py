"""Which migrations a database has had, and changing that in one transaction."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.apps import apps
from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.migrations import Migration, RunPython
from django.db.migrations.executor import MigrationExecutor

Name = tuple[str, str]


class Schema:
    """As the database was when this was made."""

    def __init__(self) -> None:
        self._executor = MigrationExecutor(connection, self._after_each)
        self._graph = self._executor.loader.graph
        self.applied: set[Name] = set(self._executor.loader.applied_migrations)
        self.known: set[Name] = set(self._graph.nodes)

    def is_possible(self, names: Collection[Name]) -> bool:
        return all(parent.key in names for name in names for parent in self._graph.node_map[name].parents)

    def models(self) -> Apps:
        if self.applied == self.known:
            return apps
        return self._executor.loader.project_state(sorted(self.applied)).apps

    def migrate(self, names: Collection[Name]) -> None:
        """Inside `all_or_nothing`."""
        plan = self._executor.migration_plan(self._graph.leaf_nodes())
        if not self.applied and set(names) == self.known:
            self._create([each for each, _ in plan])
        elif plan := [(each, False) for each, _ in plan if (each.app_label, each.name) in names]:
            self._executor.migrate(None, plan)

    def _create(self, migrations: list[Migration]) -> None:
        """Today's tables at once. Going through their history takes ten times as long; a test compares the two."""
        with connection.schema_editor() as editor:
            for model in apps.get_models():
                if model._meta.can_migrate(connection):
                    editor.create_model(model)
            for operation in (operation for each in migrations for operation in each.operations):
                if isinstance(operation, RunPython):
                    operation.code(apps, editor)  # type: ignore[arg-type]
        for each in migrations:
            self._executor.recorder.record_applied(each.app_label, each.name)

    def _after_each(self, action: str, *_: object) -> None:
        # PostgreSQL alters no table whose rows still wait for their checks.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Both databases roll back changes to tables. SQLite makes them only with its foreign keys off from the start."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield
