import re

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.test import Client

from skillhub.accounts import actions, resets
from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from tests.signin.steps import NEW, ORIGIN, events, later, sign_in, who
from tests.support.processes import eventually


def ask(email, **more):
    return Client().post("/forgot-password", {"email": email}, **more).text


def test_an_administrators_link_works_once_and_is_no_secret_to_the_user(ada, root):
    link, spare = (resets.link_for(ada, actor=root) for _ in range(2))
    assert events(root)[0] == ("reset_link_made", ada.email)
    assert root.email in ada.notifications.first().text
    browser = Client()
    assert ada.email in browser.get(link).text
    assert "too short" in browser.post(link, {"password": "x", "again": "x"}).text
    assert browser.post(link, NEW)["Location"] == "/account"
    assert (who(browser), who(ada.client)) == (ada.email, None)
    assert events(ada) == [("password_reset", ""), ("signed_in", "reset link")]
    assert all("no longer works" in Client().post(each, NEW).text for each in (link, spare))


def test_a_link_dies_with_time_a_changed_letter_or_its_account(ada, root):
    link = resets.link_for(ada, actor=root)
    with later(hours=23):
        assert ada.email in Client().get(link).text
    with later(hours=25):
        assert "no longer works" in Client().get(link).text
    for broken in (link[:-1], link.replace("=W", "=X"), "/reset-password", "/reset-password?token=%00.é"):
        assert "no longer works" in Client().post(broken, NEW).text
    User.objects.filter(pk=ada.pk).update(is_active=False)
    assert "no longer works" in Client().post(link, NEW).text


def test_only_an_administrator_makes_a_link(ada, root):
    with pytest.raises(PermissionDenied):
        resets.link_for(root, actor=ada)


def test_of_two_uses_at_once_one_wins_and_a_stale_request_makes_no_token(ada):
    first, second = (User.objects.get(pk=ada.pk) for _ in range(2))
    resets.reset(first, "the first new phrase", is_signed_in=False)
    with pytest.raises(Conflict):
        resets.reset(second, "the second new phrase", is_signed_in=False)
    with pytest.raises(ValidationError):
        actions.create_token(ada)
    assert sign_in(ada.email, "the first new phrase").status_code == 302


def test_without_a_mail_server_the_page_says_whom_to_ask(ada):
    assert "Ask an administrator" in ask(ada.email)


def test_a_mailed_link_ignores_the_host_header_and_lasts_an_hour(ada, mail):
    token = actions.create_token(ada)
    ask("Ada@Example.com", headers={"Host": "203.0.113.9", "X-Forwarded-Host": "elsewhere.example"})
    link = mail.link_for(ada.email)
    assert link.startswith(f"{ORIGIN}/reset-password?")
    with later(minutes=61):
        assert "no longer works" in Client().get(link).text
    assert Client().post(link, NEW).status_code == 302
    assert Client().get("/api/v1/skills", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_the_answers_do_not_show_who_has_an_account_and_nobody_is_flooded(ada, mail):
    def answers(email):
        return [re.sub(rf"\w{{64}}|{email}", "", ask(email)) for _ in range(4)]

    unknown, known = answers("nobody@example.com"), answers(ada.email)
    assert unknown == known
    assert ["Too many" in each for each in known] == [False, False, False, True]
    assert len([mail.link_for(ada.email) for _ in range(3)]) == 3
    assert mail.inbox.empty()
    assert ["Too many" in ask(f"u{number}@example.com") for number in range(25)] == [False] * 24 + [True]


def test_the_user_is_mailed_about_an_administrators_link_but_not_the_link(ada, root, mail):
    resets.link_for(ada, actor=root)
    assert mail.link_for(ada.email) == f"{ORIGIN}/account"
    assert root.email in mail.last.get_content()


def test_nothing_is_sent_in_the_clear_when_tls_is_asked_for_and_the_log_says_so(ada, mail, settings, caplog):
    settings.EMAIL_USE_TLS = True
    assert "on its way" in ask(ada.email)
    eventually(lambda: "Mail could not be sent (SMTPNotSupportedError)" in caplog.text)
    assert {command.split()[0].upper() for command in mail.heard} <= {"EHLO", "QUIT"}
