def test_search_is_the_same_on_both_databases(ada, model):
    model.will_say("会议记录在 Lisbon's café.")
    chat = ada.chat(project=ada.ok("POST", "projects", {"name": "Trip"})["id"])
    chat.send("Where are the minutes?")

    def found(query):
        return [each["where"] for each in ada.ok("GET", f"chats/search?q={query}")["items"]]

    assert [found(query) for query in ("minu", "记录", "lisbon's CAFÉ", "录记")] == [
        ["title", "user"],
        ["assistant"],
        ["assistant"],
        [],
    ]
    ada.submit(f"/chats/{chat.id}/delete")
    assert found("minu") == []
