from playwright.sync_api import expect

from tests.browser.steps import box, button, finished, go, last_turn, say
from tests.files.samples import picture, saved

GIVE = """(target, [kind, name, text]) => {
  const data = new DataTransfer();
  data.items.add(new File([text], name));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  target.dispatchEvent(kind === "drop" ? new DragEvent(kind, options) : new ClipboardEvent(kind, options));
}"""


def choose(page, label, files):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files([{"name": name, "mimeType": "text/html", "buffer": data} for name, data in files.items()])


def test_upload_move_download_delete_and_undo(page):
    go(page, "Files")
    rows = page.get_by_role("list", name="Files").get_by_role("link")
    choose(page, "Upload", {"b.html": b"<script>document.title = 'ran'</script>", "a.txt": b"Hello"})
    expect(rows).to_have_text(["a.txt", "b.html"])
    page.locator("main").evaluate(GIVE, ["drop", "a.txt", "Dropped"])
    expect(rows).to_have_text(["a (2).txt", "a.txt", "b.html"])

    button(page, "New folder").click()
    page.get_by_label("Name", exact=True).fill("../Up")
    button(page, "Create folder").click()
    expect(page.get_by_text('A path cannot hold ".."')).to_be_visible()
    page.get_by_label("Name", exact=True).fill("R&D #1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="R&D #1")).to_be_visible()

    go(page, "Files")
    button(page, "Rename or move b.html").click()
    page.get_by_label("Name", exact=True).fill("页.html")
    page.get_by_label("Folder").select_option("Files/R&D #1")
    button(page, "Save").click()
    with page.expect_download() as download:
        go(page, "页.html")
    assert download.value.suggested_filename == "页.html"
    assert download.value.path().read_bytes().startswith(b"<script>")

    go(page, "Files")
    button(page, "Delete R&D #1").click()
    expect(rows).to_have_text(["a (2).txt", "a.txt"])
    button(page, "Undo").click()
    go(page, "R&D #1")
    expect(rows).to_have_text(["页.html"])


def test_attachments_survive_a_reload_and_reach_the_model(page, model):
    chips = page.get_by_role("list", name="Attachments").get_by_role("listitem")
    choose(page, "Attach files", {"scan.png": saved(picture("Total 82"), "PNG"), "old.doc": b"\xd0\xcf\x11\xe0"})
    box(page).evaluate(GIVE, ["paste", "pasted.txt", "Pasted words"])
    box(page).evaluate(GIVE, ["drop", "mistake.txt", "Not for the model"])
    expect(chips).to_contain_text(["Read by OCR", "Save it as .docx", "Ready", "Ready"], timeout=60_000)

    page.reload()
    button(page, "Remove old.doc").click()
    button(page, "Remove mistake.txt").click()
    expect(chips).to_contain_text(["Read by OCR", "Ready"])
    say(page, "What are these?")
    finished(page)
    expect(chips).to_have_count(0)
    request = str(model.requests[-1]["messages"])
    assert ["Total 82" in request, "Pasted words" in request, "Not for the model" in request] == [True, True, False]
    expect(last_turn(page).get_by_role("link", name="scan.png").locator("img")).to_have_js_property("naturalWidth", 320)
