from playwright.sync_api import expect

from tests.browser.steps import button, go, last_turn, say
from tests.browser.test_files import choose
from tests.support.files import zipped
from tests.support.health import export, steps


def test_import_ask_see_the_chart_and_delete(page, ada, model):
    page.goto(f"{ada.hub.url}/health")
    choose(page, "Choose a file", {"bad.csv": b"date,steps\n2020-02-30,1\n"})
    expect(page.get_by_text("“2020-02-30” is not a date")).to_be_visible()
    data = export(steps(4000, "08 12:00"), steps(6000, "09 12:00"), steps(5900, "09 12:05", source="Watch"))
    choose(page, "Import", {"export.zip": zipped({"export.xml": data})})
    expect(page.get_by_text("Added data for 2 days.")).to_be_visible()
    expect(page.get_by_role("list", name="What is held")).to_contain_text("Phone, Watch")

    ada.switch(next(each["id"] for each in ada.ok("GET", "skills?q=health")["items"] if each["name"] == "health"), True)
    model.will_call("health_query", metric="steps", start="2020-03-07", end="2020-03-09")
    go(page, "New chat")
    say(page, "How were my steps that weekend?")
    button(page, "Allow").click()
    chart = last_turn(page).get_by_role("figure")
    expect(chart).to_contain_text("5,000 a day on average")
    expect(chart.locator("svg")).to_have_css("height", "96px")
    chart.get_by_text("As a table").click()
    expect(chart.get_by_role("cell")).to_have_text(["6,000", "4,000", "No data"])

    page.goto(f"{ada.hub.url}/health")
    button(page, "Delete export.zip").click()
    expect(page.get_by_text("Drop a health export here")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 740})
    toast, importing = page.locator(".toast").last.bounding_box(), button(page, "Import").bounding_box()
    assert toast["y"] > importing["y"] + importing["height"]
    assert len({tab.bounding_box()["y"] for tab in page.locator(".one-row a").all()}) == 1
    button(page, "Undo").click()
    button(page, "Delete all health data").click()
    button(page, "Erase now").click()
    expect(button(page, "Bring back")).to_have_count(0)
