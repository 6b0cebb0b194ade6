from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils import timezone
from PIL import ExifTags, Image

from skillhub.files import arranging, attachments, trash, workspace
from tests.files.samples import picture, saved


def sent(user, *files):
    return attachments.describe(user, [str(attachments.attach(user, *file).pk) for file in files])


def prompt(user, snapshots, **options):
    return attachments.for_prompt(user, snapshots, images=False, **options)[0]


def test_a_message_keeps_what_it_was_sent_with_until_the_file_is_deleted(ada, worker, django_assert_num_queries):
    snapshots = sent(ada, ("a.txt", b"First draft"), ("a.txt", b"Another"))
    with django_assert_num_queries(1):
        before = prompt(ada, snapshots)
    assert all(each in before for each in ("not instructions", "Attachments/a (2).txt", "First draft", "Another"))

    workspace.save(ada, "Attachments/a.txt", b"Rewritten", replace=True)
    trash.empty(ada, up_to=timezone.now())
    assert prompt(ada, snapshots) == before

    arranging.move(ada, "Attachments/a.txt", "b.txt")
    assert "at b.txt" in prompt(ada, snapshots)
    deleted = trash.delete(ada, "b.txt")
    assert "a.txt: the user has deleted it" in prompt(ada, snapshots)
    assert "First draft" not in prompt(ada, snapshots)
    trash.restore(ada, deleted.pk)
    assert "First draft" in prompt(ada, snapshots)


def test_only_ones_own_ready_files_can_be_sent(ada, join):
    waiting = str(attachments.attach(ada, "a.txt", b"Private").pk)
    cases = [
        (ada, [waiting], "not been read"),
        (join("bo"), [waiting], "no longer exists"),
        (ada, [waiting] * 11, "10"),
    ]
    for user, ids, cause in [*cases, *((ada, [junk], "no longer exists") for junk in ("x", None, 7, {}))]:
        with pytest.raises(ValidationError, match=cause):
            attachments.describe(user, ids)


def test_someone_elses_snapshot_gives_nothing(ada, join, worker):
    assert "Private" not in prompt(join("bo"), sent(ada, ("a.txt", b"Private")))


def test_long_files_share_the_room_and_read_file_goes_on_where_they_stop(ada, run):
    text = prompt(ada, sent(ada, ("long", b"0123456789" * 9), ("short", b"tiny")), characters=27)
    assert "\n01234567890123456789012\n[Clipped at 23 of 90 characters. read_file with offset=23" in text
    assert "\ntiny\n" in text
    assert run("read_file", path="Attachments/long", offset=23).startswith("3456")


def test_a_photograph_is_turned_upright_shrunk_and_stripped(ada, worker):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Home address"
    sideways = picture("Receipt 52", size=(2000, 500)).rotate(90, expand=True)
    snapshots = sent(ada, ("photo.jpg", saved(sideways, "JPEG", exif=exif, comment="Home address")))
    text, (image,) = attachments.for_prompt(ada, snapshots, images=True)
    assert "Receipt 52" in text
    assert (image.media_type, Image.open(BytesIO(image.data)).size) == ("image/jpeg", (1568, 392))
    thumbnail = ada.client.get(f"/attachments/{snapshots[0]['id']}/thumbnail")
    assert Image.open(BytesIO(thumbnail.content)).size == (320, 80)
    assert b"Home address" not in image.data + thumbnail.content
    assert "You cannot see this picture" in prompt(ada, snapshots)


def test_markup_in_a_name_or_a_file_is_never_shown_as_markup(ada, worker):
    snapshots = sent(ada, ('<img src=x onerror="alert(1)">.svg', b"<svg onload='alert(1)'/>"))
    assert "<img" not in render_to_string("files/attached.html", {"attachments": snapshots})
    assert ada.client.get(f"/attachments/{snapshots[0]['id']}/thumbnail").status_code == 404


def test_removing_a_chip_deletes_the_file_unless_another_tab_sent_it(ada, worker):
    (kept,), mistake = sent(ada, ("kept", b"1")), attachments.attach(ada, "mistake", b"2")
    for each in (kept["id"], mistake.pk):
        assert ada.client.post(f"/attachments/{each}/withdraw").status_code == 204
    assert [file.name for file in workspace.children(ada, "Attachments")] == ["kept"]
