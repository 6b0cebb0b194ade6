"""The file's reader, and what a restore settles, inside this process."""

import gzip
import io
import math
import random
import tracemalloc
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from skillhub.backups import aftermath, archive
from skillhub.chat import verdicts
from skillhub.chat.toolbox import Toolbox
from skillhub.core import datafolder
from skillhub.shortcuts.models import Shortcut
from skillhub.shortcuts.sweep import sweep_shortcuts
from tests.apps.conftest import _instance, ada, call, join  # noqa: F401

ROWS = [[1, 'é"\n\\', None, True, -1.5e-9], [2, '\\"[' * 2**20, None, False, 0]]


def written(rows):
    with archive.writing(file := io.BytesIO()) as writer:
        writer.part(archive.Heading(version="1", made_at=timezone.now(), migrations=[], keys=[]))
        writer.part(archive.Section(table="t", columns=["a"], last_id=0))
        writer.rows("t", iter(rows))
    return file.getvalue()


def read(data, room=math.inf):
    reader = archive.Reader(io.BytesIO(data), room)
    return [row for _ in reader.sections() for batch in reader.batches() for row in batch]


def edited(old, new):
    return gzip.compress(gzip.decompress(written([[1]])).replace(old, new), 1)


def test_rows_come_back_as_they_went():
    assert read(written(ROWS)) == ROWS


def test_no_cut_and_no_flipped_bit_gives_other_rows():
    whole, chance = written(ROWS[:1] * 50), random.Random(1)
    for at in range(len(whole)):
        with pytest.raises(ValidationError, match=r"damaged"):
            read(whole[:at])
        flipped = bytearray(whole)
        flipped[at] ^= 1 << chance.randrange(8)
        try:
            outcome = read(flipped)
        except ValidationError as error:
            outcome = "damaged" in error.message
        assert outcome in (True, ROWS[:1] * 50)  # gzip's own header has bits that mean nothing.


BAD = {
    "not a file that": lambda: b"SQLite format 3\0",
    "newer Skillhub": lambda: edited(b'"skillhub_backup":1,', b'"skillhub_backup":2,'),
    "cut short": lambda: edited(archive.END, b""),
    "follows its end": lambda: written([]) * 2,
    "heading": lambda: edited(b'"keys":[]', b'"keys":["x"]'),
    "not a row": lambda: edited(b"[1]", b"[" + b"[]," * 2**20 + b"1]"),
    "too long": lambda: edited(b"[1]", b'["' + b"a" * 2**23 + b'"]'),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_cause(cause, monkeypatch):
    monkeypatch.setattr(archive, "MAX_LINE", 2**22)
    with pytest.raises(ValidationError, match=cause):
        read(BAD[cause]())


def test_a_file_that_swells_is_read_in_flat_memory_and_only_as_far_as_the_disk_has_room():
    reader = archive.Reader(io.BytesIO(written([["a" * 10_000]] * 10_000)), 80 * 10**6)
    next(reader.sections())
    tracemalloc.start()
    with pytest.raises(ValidationError, match="room"):
        sum(map(len, reader.batches()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * 2**20


def test_a_write_that_fails_leaves_the_earlier_file_and_no_other(tmp_path):
    (path := tmp_path / "nightly").write_text("Earlier")

    def fail():
        with datafolder.replacing(path) as file:
            file.write(b"Half")
            raise OSError("No space")

    with pytest.raises(OSError, match="No space"):
        fail()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "Earlier")


def test_a_run_that_fell_due_since_the_backup_is_passed_over_and_said_so(ada):  # noqa: F811
    hourly = {"timing": {"repeat": "hourly", "minute": 0}, "zone": ada.time_zone}
    shortcut = Shortcut.objects.create(owner=ada, name="News", next_at=timezone.now() - timedelta(days=1), **hourly)
    before = timezone.now()
    aftermath.settle_what_was_under_way()
    shortcut.refresh_from_db()
    assert shortcut.next_at > before
    Shortcut.objects.update(next_at=shortcut.next_at + timedelta(hours=1))  # The hour may turn during this test.
    sweep_shortcuts()
    assert [(run.state, run.chat) for run in shortcut.runs.all()] == [("failed", None)]
    assert "“News” was passed over" in ada.notifications.get().text


def test_a_restored_call_that_is_judged_again_still_asks(call):  # noqa: F811
    aftermath.settle_what_was_under_way()
    call.refresh_from_db()
    chat = call.turn.chat
    offer = Toolbox(chat, call.turn).offer_for(call)
    verdicts.judge(call, offer, offer.tool.plan(chat.owner, {}), chat, verdicts.facts_of(chat), always_allowed=True)
    assert (call.state, "restored from a backup" in call.card["caution"]) == ("pending", True)
