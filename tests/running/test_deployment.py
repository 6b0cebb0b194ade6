"""Behind a TLS proxy, and installed away from the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.people import Person, states, texts
from tests.support.processes import Hub

CHECKOUT = Path(__file__).resolve().parents[2]
PUBLIC = {"SKILLHUB_URL": "https://hub.example:8443"}
pytestmark = pytest.mark.parametrize("mode", ["embedded"])


def test_one_setting_makes_the_deployment_check_clean(new_hub):
    hub = new_hub(PUBLIC)
    django = Hub(hub.folder, PUBLIC, (sys.executable, CHECKOUT / "manage.py"))
    assert "no issues" in django.run("check", "--deploy", "--fail-level", "WARNING").stdout
    assert hub.run("check", "--deploy").returncode == 0
    plain, weak = hub.run("check", "--deploy", SKILLHUB_URL=""), hub.run("check", "--deploy", SKILLHUB_SECRET_KEY="a")
    assert (plain.returncode, "SKILLHUB_URL" in plain.stderr) == (1, True)
    assert (weak.returncode, "security.W009" in weak.stdout) == (1, True)


def test_only_what_the_proxy_calls_plain_http_is_redirected(new_hub):
    hub = new_hub(PUBLIC).start()
    for said in ({}, {"X-Forwarded-Proto": "https"}):
        reply = httpx.get(f"{hub.url}/healthz", headers=said, timeout=30)
        assert (reply.status_code, reply.headers["Strict-Transport-Security"]) == (200, "max-age=15552000")
    reply = httpx.get(f"{hub.url}/sign-in?next=/a", headers={"X-Forwarded-Proto": "http"}, timeout=30)
    assert reply.headers["Location"] == "https://hub.example:8443/sign-in?next=/a"


def test_what_the_image_copies_installs_and_does_the_main_job(new_hub, tmp_path, environment, model, service):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for name in [line[1:] for line in (CHECKOUT / ".dockerignore").read_text().split() if line.startswith("!")]:
        (shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy)(CHECKOUT / name, source / name)
    catalogue = "skillhub/locale/xx/LC_MESSAGES/django.mo"
    (source / catalogue).parent.mkdir(parents=True)
    (source / catalogue).touch()
    shutil.copy(CHECKOUT / ".gitignore", source)  # A build from git leaves out what this names.
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", *install], check=True)
    shipped = {path.relative_to(source) for path in source.glob("skillhub/**/*") if path.is_file()}
    assert [path for path in shipped if path.suffix != ".pyc" and not (site / path).exists()] == []
    shutil.rmtree(source)

    hub = new_hub(environment | {"PYTHONPATH": str(site)}, command=[site / "bin" / "skillhub"])
    where = "from skillhub import settings; print(settings.BUILT_IN_SKILLS_DIR)"
    found = subprocess.check_output([sys.executable, "-c", where], env=hub.environment, cwd=tmp_path, text=True)
    assert found.startswith(str(site))
    hub.run("adduser", "ada@example.com")
    ada = Person(hub.start(), "ada@example.com", hub.run("token", "ada@example.com").stdout.strip())
    ada.switch_on_web_research()
    assert texts(ada.chat().send("/web-research hi"))[-1] == "All done."
    model.will_call("create-event", title="Dentist")
    chat = ada.add_diary(service).chat()
    assert states(chat.approve(chat.send("/diary add the dentist")["calls"][0])) == ["done"]
    assert service.bodies == [{"title": "Dentist"}]
    files = set(re.findall(r'"(/static/[^"#]+)', ada.pages.get("/").text))
    assert {ada.pages.get(path).status_code for path in files} == {200}
