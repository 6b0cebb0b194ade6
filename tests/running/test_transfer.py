"""Importing and exporting through real web processes, workers and commands."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support.people import Person, cookie
from tests.support.processes import eventually
from tests.transfer.samples import BROKEN, as_bytes, files_in, lay_out, skill, unzipped, upload_parts


def page_when(person, url, wanted):
    return eventually(lambda: wanted in (page := person.pages.get(url).text) and page, seconds=60)


def test_a_large_folder_is_imported_once_and_comes_back_whole(clerk):
    ada = clerk.add()
    files = {f"s{number}/SKILL.md": as_bytes(skill(f"s{number}")) for number in range(150)}
    files |= {"s0/large.bin": os.urandom(9 * 2**20), **{f"s{n % 2}/ref/{n}.md": b"\0" for n in range(1100)}}
    token = {"X-CSRFToken": cookie(ada.pages, "csrf").value}
    sent = ada.pages.post("/import/upload", files=upload_parts(files | {"bad\x01/SKILL.md": BROKEN}), headers=token)
    url = sent.headers["Location"]
    page_when(ada, url, "150 skills")
    assert ada.pages.get(url, params={"q": "\0"}).status_code == 200
    assert "Be brief." in ada.pages.get(f"{url}/text?item=2").text

    with ThreadPoolExecutor() as clicks:
        list(clicks.map(lambda origin: ada.submit(f"{origin}{url}/confirm"), ada.hub.urls * 2))
    assert "150 added, 1 failed." in page_when(ada, url, "is finished")
    assert unzipped(ada.pages.get("/export?download").content) == files


def test_the_commands_work_beside_a_running_server(clerk, tmp_path, service):
    ada, files = clerk.add(), {"notes/SKILL.md": as_bytes(skill("notes")), "notes/logo.png": b"\0\xff"}
    service.replies["/trip.md"] = {"text": skill("trip")}
    sources = [lay_out(tmp_path / "in", files), f"{service.origin}/trip.md"]
    assert ada.hub.run("import", *sources, "--user", ada.email, "--enable").stdout == "2 added.\n"
    assert ada.ok("GET", "skills?q=trip")["items"][0]["enabled"]
    assert ada.hub.run("export", tmp_path / "out", "--user", ada.email).returncode == 0
    assert files_in(tmp_path / "out") == files | {"trip/SKILL.md": as_bytes(skill("trip"))}
    for failed in (ada.hub.run("import", tmp_path, "--user", "no@example.com"), ada.hub.run("check", "gone")):
        assert (failed.returncode, len(failed.stderr.splitlines())) == (1, 1)


def test_an_import_outlives_its_worker_and_needs_no_shared_disk(new_hub, service, tmp_path):
    hub = new_hub({"SKILLHUB_INTERNAL_HOSTS": service.host, "SKILLHUB_SECRET_KEY": "k" * 50})
    hub.run("adduser", "ada@example.com")
    ada = Person(hub.start(), "ada@example.com", "unused")
    service.replies["/trip.md"], gate = {"text": skill("trip")}, service.hold()
    url = ada.submit("/import", address=f"{service.origin}/trip.md").headers["Location"]
    eventually(lambda: service.received)
    page_when(ada, url, "Downloading")

    if hub.team:
        hub.processes[-1].kill()
        hub.processes.pop().wait()
        hub.backdate("transfer_import", "touched_at", "reading")
        pasted = ada.submit("/import", text=skill("notes")).headers["Location"]
        elsewhere = hub.environment | {"SKILLHUB_DATA_DIR": str(tmp_path / "another-machine")}
        hub.processes.append(subprocess.Popen([*hub.command, "worker"], env=elsewhere, cwd=tmp_path))
        page_when(ada, pasted, "Helps with notes.")
    else:
        hub.stop()
        hub.backdate("transfer_import", "touched_at", "reading")
        hub.start()
    gate.set()
    page_when(ada, url, "Helps with trip.")
    assert "Traceback" not in hub.log
