"""`skillhub backup` and `skillhub restore`, as commands."""

import gzip
import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.backups.facts import ACCESS_TOKEN, ADA, contents, use_everything
from tests.backups.steps import done, refusal
from tests.support.people import Chat, Person, states, texts
from tests.support.processes import eventually

NOT_IN_A_BACKUP = {
    "chat_words": "The database derives it from chat_passage.",
    "django_migrations": "It is in the heading.",
    "django_session": "Everyone signs in again.",
    "sqlite_sequence": "Each table's part has its own.",
}
SETTLED_BY_A_RESTORE = {"audit_event", "chat_chat", "chat_toolcall", "chat_turn", "monitoring_process", "webapp_push"}


def lines_of(path):
    return gzip.decompress(Path(path).read_bytes()).splitlines(keepends=True)


def test_every_table_has_a_row_in_the_sample_and_is_in_its_backup(sample):
    tables = contents(sample.data)
    assert [name for name, rows in tables.items() if not rows] == [], "Add a row of each to tests/backups/sample.py."
    saved = {json.loads(line)["table"] for line in lines_of(sample.backup) if line.startswith(b'{"table"')}
    assert tables.keys() - saved == NOT_IN_A_BACKUP.keys()


def test_every_value_survives_a_move_to_postgresql_and_back(sample, instance, model, service):
    team, back = instance("team", SKILLHUB_SECRET_KEY="k" * 50), instance()
    assert "4 users" in done(team.run("restore", sample.backup))
    in_postgresql = {name for (name,) in team.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}
    done(team.run("backup", "team.backup"))
    done(back.run("restore", str(team.folder / "team.backup")))
    before, after = contents(sample.data), contents(back.data)
    assert in_postgresql <= before.keys()
    for tables in (before, after):  # jsonb respells what it holds.
        tables["tools_apidocument"] = [
            [json.loads(value) if isinstance(value, str) and value.startswith(("{", "[")) else value for value in row]
            for row in tables["tools_apidocument"]
        ]
    differing = {name for name in before if before[name] != after[name]}
    assert differing - {"django_migrations", "django_session", "sqlite_sequence"} == SETTLED_BY_A_RESTORE
    untouched = {name: sum(row in after[name] for row in before[name]) for name in SETTLED_BY_A_RESTORE}
    waiting = {name: len(before[name]) - (name != "audit_event") for name in SETTLED_BY_A_RESTORE}
    assert untouched == waiting
    use_everything(back.start(), sample.facts, service)


def test_what_was_under_way_is_not_done_twice(sample, instance, mode, model, service):
    done((hub := instance(mode)).run("restore", sample.backup))
    ada = Person(hub.start(), ADA, sample.facts["token"]).add_diary(service)
    running, writing, gate = ada.chat(), ada.chat(), service.hold()
    model.will_call_all(*[("create-event", {"title": title}) for title in ("Running", "Approved")])
    first, second = running.send("/diary add both")["calls"]
    running.decide(first)
    eventually(lambda: service.received)
    model.will_say("Half", model.gate())
    writing.start("Go on")
    eventually(lambda: hub.sql("SELECT 1 FROM chat_turn WHERE draft = 'Half'"))
    hub.sql("UPDATE chat_toolcall SET state = 'approved' WHERE proposed LIKE '%Approved%'")  # Not yet taken.
    assert "users" in done(hub.run("backup", "busy.backup"))
    assert "Stop it first" in refusal(hub.run("restore", "busy.backup"))
    hub.stop()
    gate.set()
    service.reset()
    model.reset()

    done((restored := instance()).run("restore", str(hub.folder / "busy.backup")))
    assert restored.sql("SELECT count(*) FROM chat_turn WHERE state IN ('runnable', 'leased')") == [(0,)]
    ada = Person(restored.start(), ADA, ada.token)
    running, writing = Chat(ada, running.id), Chat(ada, writing.id)
    assert (states(running.read()), texts(writing.read())) == (["unknown", "unknown"], ["Go on", "Half"])
    assert running.decide(second).status_code == 409
    assert "restored from a backup" in ada.pages.get(f"/chats/{writing.id}").text
    assert ada.pages.get(f"/chats/{sample.facts['waiting']}").text.count("approving again does it twice") == 1
    assert texts(running.send("And now?"))[-1] == "All done."
    assert service.received == []


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(sample, instance, mode):
    done((hub := instance(mode)).run("restore", sample.backup))
    # More than a pipe holds, in a table that comes early: the backup then waits there until it is read.
    noise = "hex(randomblob(2000000))"
    if mode == "team":
        noise = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 100000) n)"
    hub.sql(f"UPDATE accounts_instance SET sign_up_domains = {noise}")
    with subprocess.Popen([*hub.command, "backup", "-"], env=hub.environment, stdout=subprocess.PIPE) as backup:
        start = backup.stdout.read(10_000)
        hub.sql("UPDATE chat_turn SET text = 'Written meanwhile'")
        whole = start + backup.stdout.read()
    assert (backup.returncode, b"Written meanwhile" in gzip.decompress(whole)) == (0, False)
    restored = instance()
    subprocess.run([*hub.command, "restore", "-"], env=restored.environment, input=whole, check=True)
    assert restored.sql("SELECT length(sign_up_domains) > 3000000 FROM accounts_instance") == [(1,)]


def test_a_backup_is_private_and_replaces_only_a_backup(sample, instance):
    hub = instance(copy_of=sample.data)
    for _ in range(2):
        done(hub.run("backup", "nightly"))
    assert (hub.folder / "nightly").stat().st_mode & 0o777 == 0o600
    text = b"".join(lines_of(hub.folder / "nightly")).decode()
    assert ACCESS_TOKEN not in text
    assert (hub.data / "secret.key").read_text().strip() not in text
    assert "not a backup" in refusal(hub.run("backup", "data/secret.key"))
    assert "no folder" in refusal(hub.run("backup", "nowhere/nightly"))
    assert "has users" in refusal(hub.run("restore", "nightly"))
    assert sorted(each.name for each in hub.folder.iterdir()) == ["data", "nightly"]
    assert contents(hub.data) == contents(sample.data)


def test_an_instance_without_users_is_taken_for_the_wrong_one(sample, instance, mode):
    hub, good = instance(mode), Path(sample.backup).read_bytes()
    (nightly := hub.folder / "nightly").write_bytes(good)
    assert "no users in" in refusal(hub.run("backup", "nightly"))
    assert "no user" in refusal(hub.run("token", ADA))  # Now it has tables.
    for command in (["backup", "nightly"], ["rotatekey"]):
        assert "no users in" in refusal(hub.run(*command))
    assert nightly.read_bytes() == good


def test_without_its_key_a_backup_needs_that_key(sample, instance):
    hub, other = instance(copy_of=sample.data), instance()
    done(hub.run("backup", path := str(hub.folder / "keyless"), "--without-key"))
    assert "made without its key" in refusal(other.run("restore", path))
    done(other.run("restore", path, SKILLHUB_SECRET_KEY=f"own,{(hub.data / 'secret.key').read_text()}"))
    assert contents(other.data, ["own"])["connectors_grant"] == contents(sample.data)["connectors_grant"]


def test_a_bad_backup_changes_nothing(sample, instance, mode):
    hub, lines = instance(mode), lines_of(sample.backup)
    hub.run("token", "nobody@example.com")
    before = [hub.sql(f"SELECT * FROM {table}") for table in ("accounts_instance", "django_migrations")]
    bad = {
        "cut short": Path(sample.backup).read_bytes()[:-3],
        "refuses a row": gzip.compress(b"".join(line for line in lines if b'"bo@example.com",' not in line)),
        "a table that its version does not": gzip.compress(b"".join(lines).replace(b'"chat_step"', b'"../x; --"')),
    }
    for cause, data in bad.items():
        (hub.folder / "bad").write_bytes(data)
        assert cause in refusal(hub.run("restore", "bad"))
    assert [hub.sql(f"SELECT * FROM {table}") for table in ("accounts_instance", "django_migrations")] == before
    assert hub.sql("SELECT count(*) FROM accounts_user") == [(0,)]


def test_what_only_sqlite_can_hold_does_not_stop_a_move(sample, instance):
    hub, team = instance(copy_of=sample.data), instance("team")
    with closing(sqlite3.connect(hub.data / "skillhub.sqlite3")) as database, database:
        database.execute("UPDATE teams_block SET value = ?", ["a\0" + "b" * 5000])
    done(hub.run("backup", "odd"))
    moved = team.run("restore", str(hub.folder / "odd"))
    assert (moved.returncode, "1 of the texts in teams_block" in moved.stderr) == (0, True)
    assert re.fullmatch("a\ufffdb+", team.sql("SELECT value FROM teams_block")[0][0])
