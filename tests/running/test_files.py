"""Files in a running Skillhub. In team mode the worker has only the database to go by."""

import re
from concurrent.futures import ThreadPoolExecutor

from tests.support.people import cookie, states
from tests.support.processes import eventually


def upload(person, path, name, data):
    token = {"X-CSRFToken": cookie(person.pages, "csrf").value}
    reply = person.pages.post(path, files={"file": (name, data)}, headers=token)
    assert reply.status_code == 201, reply.text
    return reply.json()


def chat_with(person, name):
    skill = next(each for each in person.ok("GET", f"skills?q={name}")["items"] if each["name"] == name)
    person.switch(skill["id"], True)
    return person.chat(skills=[skill["id"]])


def test_a_chat_reads_an_upload_and_moves_it_once_approved(ada, model):
    upload(ada, "/files/upload?folder=In", "茶.csv", "item;price\r\n茶\0;1,50\r\n".encode("utf-8-sig"))
    model.will_call("read_file", path="in/茶.csv")
    model.will_call("move_path", **{"from": "In", "to": "Done/2027"})
    chat = chat_with(ada, "files")
    chat.start("File it")
    waiting = chat.when(lambda state: states(state) == ["done", "pending"])
    assert waiting["calls"][0]["result"] == "item;price\n茶;1,50\n"
    assert states(chat.approve(waiting["calls"][1])) == ["done", "done"]
    assert "茶.csv" in ada.pages.get("/files?folder=Done/2027").text


def test_a_generated_document_can_be_downloaded_from_its_card(ada, model):
    model.will_call("generate_document", format="pdf", title="Plan", content="Hello")
    chat = chat_with(ada, "documents")
    assert states(chat.approve(chat.send("Make it")["calls"][0])) == ["done"]
    link = re.search(r"/files/[\w-]+/download", ada.pages.get(f"/chats/{chat.id}").text)[0]
    assert ada.pages.get(link).content.startswith(b"%PDF-")


def test_attachments_of_one_name_that_arrive_together_are_all_kept_and_read(ada):
    assert ada.pages
    with ThreadPoolExecutor(5) as pool:
        sent = list(pool.map(lambda number: upload(ada, "/attachments/upload", "a.txt", b"%d" % number), range(5)))
    for number, each in enumerate(sent):
        eventually(lambda each=each: ada.pages.get(each["url"]).json()["state"] == "ready")
        assert ada.pages.get(f"{each['url']}/download").text == str(number)
    assert "a (5).txt" in ada.pages.get("/files?folder=Attachments").text
