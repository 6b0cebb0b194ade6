"""Real processes, embedded and in team mode."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from tests.signin.steps import NEW
from tests.support.people import Person, cookie, frames_until
from tests.support.processes import Hub
from tests.support.smtp import MailServer

ADA = "ada@example.com"


def post(url, **fields):
    with httpx.Client(verify=False, timeout=60) as browser:
        browser.get(url)
        return browser.post(url, data=fields, headers={"X-CSRFToken": cookie(browser, "csrf").value})


def test_a_mailed_reset_ends_sockets_and_limits_hold_across_processes(new_hub, environment):
    with closing(MailServer()) as mail, ThreadPoolExecutor(8) as threads:
        hub = new_hub(environment | {"SKILLHUB_SMTP_URL": mail.url, "SKILLHUB_MAIL_FROM": "Hub <hub@example.com>"})
        hub.environment["SKILLHUB_URL"] = hub.url
        hub.run("adduser", ADA)
        ada = Person(hub.start(), ADA, hub.run("token", ADA, "--scope", "chats,skills:read").stdout.strip())
        assert ada.api("POST", "skills", {"text": "# A\nB"}).status_code == 403
        with ada.socket(ada.chat().id) as socket:
            post(f"{hub.url}/forgot-password", email=ADA)
            link = mail.link_for(ADA)
            assert sorted(threads.map(lambda _: post(link, **NEW).status_code, range(4))) == [200, 200, 200, 302]
            with pytest.raises(ConnectionClosed, match="4401"):
                frames_until(socket, "never sent")
        assert ada.pages.get("/account").status_code == 302

        guesses = threads.map(lambda url: post(f"{url}/sign-in", username=ADA, password="x"), (hub.urls * 16)[:16])
        assert sum("is wrong" in reply.text for reply in guesses) == 10
        assert post(hub.run("resetlink", ADA.upper()).stdout.strip(), **NEW).status_code == 302
        assert "Traceback" not in hub.log
        assert link.partition("=")[2] not in hub.log


def test_bad_settings_and_arguments_are_named_in_one_line(tmp_path):
    hub = Hub(tmp_path, {})
    hub.run("adduser", ADA)
    failures = {
        "must have the form": hub.run("resetlink", ADA, SKILLHUB_SMTP_URL="imap://a:PLANTED@mail.example"),
        "needs SKILLHUB_MAIL_FROM": hub.run("resetlink", ADA, SKILLHUB_SMTP_URL="smtp://a:PLANTED@mail.example"),
        'no scope "skills"': hub.run("token", ADA, "--scope", "skills"),
        "at least one scope": hub.run("token", ADA, "--scope", ""),
    }
    for cause, result in failures.items():
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert (cause in result.stderr, "PLANTED" in result.stderr) == (True, False)
