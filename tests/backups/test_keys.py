"""The secret key: where it is kept, what a wrong one does, and changing it."""

import sys

import pytest
from cryptography.fernet import InvalidToken

from skillhub.accounts.actions import open_instance
from skillhub.backups.rotating import rotate
from skillhub.core.keyring import Keyring
from skillhub.transfer.addresses import identity_of
from tests.backups.facts import ADA, contents, use_everything
from tests.backups.steps import done, refusal
from tests.support.people import Person, cookie
from tests.support.processes import Hub

# Dies, as in a power cut, when it is about to encrypt for the tenth time.
_CRASHING = """
import itertools, os, skillhub.cli, skillhub.core.crypto as crypto
encrypt, calls = crypto.encrypt, itertools.count(1)
crypto.encrypt = lambda text: os._exit(9) if next(calls) == 10 else encrypt(text)
skillhub.cli.main()
"""


def secrets_in(tables):
    return {
        name: rows for name, rows in tables.items() if name not in ("audit_event", "django_session", "sqlite_sequence")
    }


def test_a_key_is_made_once_and_kept_private(tmp_path):
    key, path = Keyring([], tmp_path, has_data=False).first(), tmp_path / "secret.key"
    assert (len(key), path.stat().st_mode & 0o777) == (64, 0o600)
    path.write_bytes(f"\ufeff{key}\r\n\r\n".encode())
    path.chmod(0o644)
    assert (Keyring([], tmp_path, has_data=True).all(), path.stat().st_mode & 0o777) == ((key,), 0o600)


def test_a_running_process_follows_a_rotation_and_nothing_else(tmp_path):
    running = Keyring([], tmp_path, has_data=False)
    old = running.first()
    Keyring([], tmp_path, has_data=True).add_new()
    new, kept = running.all()
    assert (kept, new != old) == (old, True)
    running.path.write_text("another instance's key")
    assert running.all() == (new, old)
    running.path.unlink()
    assert running.all() == (new, old)


def test_a_missing_empty_or_wrong_key_is_an_error_and_never_a_reset(sample, instance):
    hub = instance(copy_of=sample.data)
    key = (path := hub.data / "secret.key").read_text()
    path.unlink()
    assert "secret.key is not there" in refusal(hub.run("serve"))
    assert not path.exists()
    path.touch()
    assert "secret.key is empty" in refusal(hub.run("serve"))
    path.write_text("wrong")
    for command in (["serve"], ["rotatekey"], ["backup", "useless"]):
        assert "another secret key" in refusal(hub.run(*command))
    assert path.read_text() == "wrong"
    path.write_text(key)
    assert contents(hub.data) == contents(sample.data)


def test_the_key_changes_under_running_processes(sample, instance, mode, model, service):
    done((hub := instance(mode)).run("restore", sample.backup))
    ada = Person(hub.start(), ADA, sample.facts["token"])
    name, link = cookie(ada.pages, "session").name, hub.run("resetlink", ADA).stdout
    assert "first line" in done(hub.run("rotatekey"))
    assert ada.pages.get("/").is_redirect
    opened = [ada.pages.get(each.strip().partition(":8000")[2]) for each in (link, hub.run("resetlink", ADA).stdout)]
    assert ['type="password"' in page.text for page in opened] == [False, True]
    ada.add_tool("written-since", service.origin)

    new, _ = (hub.data / "secret.key").read_text().split()
    assert cookie(use_everything(hub, sample.facts, service).pages, "session").name == name
    hub.stop()
    done(hub.run("backup", "new.backup", SKILLHUB_SECRET_KEY=new))
    done(instance().run("restore", str(hub.folder / "new.backup")))  # It decrypts every secret, with that key alone.


def test_a_rotation_that_crashes_loses_nothing_and_is_finished_by_the_next(sample, instance):
    old, before = (sample.data / "secret.key").read_text().strip(), contents(sample.data)
    hub = instance(copy_of=sample.data, SKILLHUB_SECRET_KEY=f"new, {old}")
    assert "NEW,OLD" in refusal(hub.run("rotatekey", SKILLHUB_SECRET_KEY=old))
    crashing = Hub(hub.folder, {"SKILLHUB_SECRET_KEY": f"new,{old}"}, (sys.executable, "-c", _CRASHING))
    assert crashing.run("rotatekey").returncode == 9
    for alone in ("new", old):
        with pytest.raises(InvalidToken):
            contents(hub.data, [alone])
        assert "another secret key" in refusal(hub.run("token", ADA, SKILLHUB_SECRET_KEY=alone))

    assert "only its first key" in done(hub.run("rotatekey"))
    assert secrets_in(contents(hub.data, ["new"])) == secrets_in(before)
    assert hub.sql("SELECT count(*) FROM django_session") == [(0,)]
    done(hub.run("token", ADA, SKILLHUB_SECRET_KEY="new"))


def test_an_imported_address_is_still_known_after_a_rotation(db, settings, tmp_path):
    settings.KEYRING = Keyring([], tmp_path, has_data=False)
    open_instance()
    before = identity_of("https://a.example/x?key=1")
    rotate()
    settings.KEYRING = Keyring(settings.KEYRING.all()[:1], tmp_path, has_data=True)
    settings.SECRET_KEY = settings.KEYRING.first()
    open_instance()
    assert identity_of("https://a.example/x?key=1") == before != identity_of("https://a.example/x?key=2")
