from datetime import timedelta

from django.utils import timezone, translation

from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify, worded
from skillhub.teams.notifications import purge_old_notifications
from skillhub.webapp.templatetags.notices import unread_notifications


def unread(user):
    return unread_notifications(user)["count"]


def test_following_one_marks_it_alone_as_read(ada, join):
    bo = join("bo")
    for text in ("First", "Second"):
        notify([ada.pk, bo.pk], text, "/teams?x=1")
    second = ada.notifications.first()
    assert bo.api("post", f"notifications/{second.pk}/read").status_code == 404
    assert ada.client.get(f"/notifications/{second.pk}").url == "/teams?x=1"
    assert (unread(ada), unread(bo), ada.client.get("/notifications").text.count(">New<")) == (1, 2, 1)
    listed = ada.api("get", "notifications").json()
    assert [(each["text"], each["read"]) for each in listed["items"]] == [("Second", True), ("First", False)]


def test_each_reader_is_told_in_their_own_language(ada, join):
    bo = join("bo")
    User.objects.filter(pk=bo.pk).update(language="zh-cn")
    with translation.override("de"):
        notify([ada.pk, bo.pk], worded("%(who)s: %(day)s", who="100%", day=translation.gettext_lazy("Monday")), "/")
    assert [each.notifications.first().text for each in (ada, bo)] == ["100%: Monday", "100%: 星期一"]


def test_mark_all_read_covers_every_page_but_not_what_came_since(ada):
    for number in range(60):
        notify([ada.pk], f"Number {number}", "/teams")
    page = ada.client.get("/notifications")
    assert "1–50 of 60" in page.text
    notify([ada.pk], "Unseen", "/teams")
    ada.client.post("/notifications/read", {"up_to": page.context["newest_unread"]})
    assert ada.notifications.get(read=False).text == "Unseen"
    assert (ada.api("post", "notifications/read").status_code, unread(ada)) == (204, 0)


def test_the_purge_keeps_unread_ones_longer(ada):
    for days, read in [(29, True), (31, True), (179, False), (181, False)]:
        row = ada.notifications.create(text=str(days), path="/", read=read)
        ada.notifications.filter(pk=row.pk).update(created_at=timezone.now() - timedelta(days=days))
    purge_old_notifications()
    assert [row.text for row in ada.notifications.all()] == ["179", "29"]
