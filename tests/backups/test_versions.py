"""Earlier versions' data in this one, and this one's in a later one."""

import json
import os
import tarfile
from pathlib import Path

import pytest

from skillhub.backups import upgrading
from tests.backups.facts import ADA, contents, use_everything
from tests.backups.steps import done, refusal
from tests.support.marks import SECRET


@pytest.fixture(params=sorted(Path(__file__).with_name("versions").glob("*.tar.xz")), ids=lambda path: path.name)
def earlier(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path, json.loads((tmp_path / "facts.json").read_text())


def test_a_data_folder_of_each_version_opens(earlier, instance, model, service):
    folder, facts = earlier
    assert [table for table, rows in contents(folder / "data").items() if not rows] == []
    use_everything(instance(copy_of=folder / "data").start(), facts, service)


def test_a_backup_of_each_version_restores(earlier, instance, mode, model, service):
    folder, facts = earlier
    done((hub := instance(mode)).run("restore", str(folder / "sample.backup")))
    use_everything(hub.start(), facts, service)


def test_a_backups_rows_go_through_later_migrations(sample, instance, mode):
    hub = instance(mode)
    done(hub.later.run("restore", sample.backup))
    assert hub.sql("SELECT text FROM later_note") == [(f"X-Key: {SECRET}",)]
    assert hub.sql("SELECT DISTINCT title FROM chat_chat") == [("Upgraded",)]

    assert "upgraded by a newer Skillhub" in refusal(hub.run("token", ADA))
    done(hub.later.run("backup", "later.backup"))
    assert "made by a newer Skillhub" in refusal(instance().run("restore", str(hub.folder / "later.backup")))


def test_an_upgrade_backs_up_first_and_fails_whole(sample, instance):
    hub, before = instance(copy_of=sample.data), contents(sample.data)
    assert "another secret key" in refusal(hub.later.run("token", ADA, SKILLHUB_SECRET_KEY="wrong"))
    (folder := hub.data / "backups").mkdir()
    for name in ("before-upgrade-0001", "before-upgrade-0002", "before-upgrade-0003", "mine"):
        (folder / f"{name}.backup").touch()
    done(hub.later.run("backup", "as-it-is.backup"))
    assert "No space" in refusal(hub.later.run("token", ADA, LATER_FAILS="1"))
    assert contents(hub.data) == before

    upgraded = hub.later.run("token", ADA)
    assert done(upgraded).count("\n") == 1
    *older, made, mine = sorted(folder.iterdir())
    assert [each.stem for each in (*older, mine)] == ["before-upgrade-0002", "before-upgrade-0003", "mine"]
    assert str(made) in upgraded.stderr
    assert str(folder) in refusal(hub.run("serve"))

    for path in hub.data.glob("skillhub.sqlite3*"):  # The way back, as the manual gives it.
        path.unlink()
    done(hub.run("restore", str(made)))
    assert contents(hub.data)["chat_step"] == before["chat_step"]


def test_an_upgrades_backup_goes_after_a_month(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (folder := tmp_path / "backups").mkdir()
    for name in ("before-upgrade-0001.backup", "mine.backup"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    (folder / "before-upgrade-0002.backup").touch()
    upgrading.purge_old_backups()
    assert sorted(each.name for each in folder.iterdir()) == ["before-upgrade-0002.backup", "mine.backup"]
