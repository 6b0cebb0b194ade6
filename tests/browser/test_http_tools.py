from pathlib import Path

from playwright.sync_api import expect

from tests.browser.steps import button, go

SHOP = Path(__file__).parents[1] / "web" / "shop.yaml"


def test_a_tool_is_tried_before_it_is_saved(page, service):
    go(page, "Tools")
    go(page, "New tool")
    page.get_by_label("Name", exact=True).fill("order")
    page.get_by_label("Method").select_option("POST")
    page.get_by_label("Address").fill(f"{service.origin}/orders/{{shop}}")
    page.get_by_label("Parameter name").fill("grams")
    page.get_by_label("Parameter type").select_option("Whole number")
    page.get_by_label("Where it goes").select_option("JSON body")
    button(page, "Test").click()
    trial = page.get_by_role("region", name="Test")
    expect(trial).to_contain_text("This really sends a POST request")
    trial.get_by_label("grams").fill("50")
    trial.get_by_label("shop").fill("a/b")
    assert service.received == []

    button(trial, "Send POST request").dblclick()
    expect(trial).to_contain_text("HTTP 200")
    expect(trial.get_by_role("region", name="Result")).to_have_text('{"ok": true}')
    assert [(each.target, each.body) for each in service.received] == [("/orders/a%2Fb", {"grams": 50})]

    button(page, "Test").click()
    expect(trial).not_to_contain_text("HTTP 200")
    expect(trial.get_by_label("grams")).to_have_value("50")
    assert len(service.received) == 1
    button(page, "Save").click()
    expect(page.get_by_role("link", name="order", exact=True)).to_be_visible()


def test_operations_are_imported_and_nothing_is_lost_on_an_error(page, ada, service):
    page.goto(f"{ada.hub.url}/tools/openapi")
    page.get_by_label("Or a file").set_input_files(SHOP)
    page.get_by_label("Start the tools' names with").fill("tea shop")
    button(page, "Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("letters, digits")
    page.get_by_label("Start the tools' names with").fill("tea")
    button(page, "Preview").click()

    page.get_by_label("token", exact=True).fill("PLANTED-token")
    page.get_by_label("Server").fill("nowhere")
    page.get_by_label("tea_create_order").check()
    page.get_by_label("Filter operations").fill("SALES get")
    page.keyboard.press("Enter")
    button(page, "Tick shown").click()
    expect(page.get_by_text("2 ticked · 1 of 5 shown")).to_be_visible()
    button(page, "Import").click()
    expect(page.get_by_role("alert")).to_contain_text("whole address")
    page.get_by_label("Server").fill(service.origin)
    button(page, "Import").click()
    expect(page.get_by_text("Imported 2 tools.")).to_be_visible()

    go(page, "tea_list_orders")
    button(page, "Test").click()
    page.get_by_label("country (optional)").select_option("NO")
    button(page, "Send GET request").click()
    expect(page.get_by_text("HTTP 200")).to_be_visible()
    assert service.received[0].target == "/orders?country=NO"
    assert service.received[0].headers["Authorization"] == "Bearer PLANTED-token"
