from django.urls import path

from skillhub.chat.views import calls, chats, permissions, projects, routing, search, settings, turns

app_name = "chat"
urlpatterns = [
    path("", chats.new, name="new"),
    path("chats", chats.chat_list, name="list"),
    path("chats/suggestions", chats.suggestions, name="suggestions"),
    path("chats/link-offer", chats.link_offer, name="link-offer"),
    path("chats/search", search.show, name="search"),
    path("chats/begin", settings.begin, name="begin"),
    path("chats/<uuid:chat_id>/settings", settings.show, name="settings"),
    path("chats/<uuid:chat_id>/setup", settings.summary, name="setup"),
    path("chats/<uuid:chat_id>/skills/<int:skill_id>", settings.skill, name="override"),
    path("chats/<uuid:chat_id>", chats.show, name="show"),
    path("chats/<uuid:chat_id>/rename", chats.rename, name="rename"),
    path("chats/<uuid:chat_id>/stop", chats.stop, name="stop"),
    path("chats/<uuid:chat_id>/delete", chats.delete, name="delete"),
    path("chats/<uuid:chat_id>/restore", chats.restore, name="restore"),
    path("chats/<uuid:chat_id>/pins/<int:skill_id>", chats.pin, name="pin"),
    path("projects", projects.project_list, name="projects"),
    path("projects/<int:project_id>", projects.show, name="project"),
    path("projects/<int:project_id>/skills/<int:skill_id>", projects.skill, name="project-skill"),
    path("projects/<int:project_id>/chats/<uuid:chat_id>", projects.move_in, name="move-in"),
    path("projects/<int:project_id>/chats/<uuid:chat_id>/out", projects.move_out, name="move-out"),
    path("projects/<int:project_id>/delete", projects.delete, name="delete-project"),
    path("projects/<int:project_id>/restore", projects.restore, name="restore-project"),
    path("turns/<int:turn_id>", turns.message, name="message"),
    path("turns/<int:turn_id>/edit", turns.edit_message, name="edit-message"),
    path("turns/<int:turn_id>/why", routing.why, name="why"),
    path("turns/<int:turn_id>/skill", routing.choose, name="choose-skill"),
    path("turns/<int:turn_id>/example", routing.save_example, name="save-example"),
    path("turns/<int:turn_id>/retry", turns.retry, name="retry"),
    path("turns/<int:turn_id>/decide", calls.decide_together, name="decide-together"),
    path("calls/<uuid:call_id>", calls.card, name="card"),
    *(
        path(f"calls/<uuid:call_id>/{decision}", calls.decide, {"decision": decision}, name=decision)
        for decision in ("approve", "deny", "answer", "look-again")
    ),
    path("calls/<uuid:call_id>/upload", calls.reply, name="reply"),  # The ending lets a large photo in.
    path("calls/<uuid:call_id>/edit", calls.edit, name="edit-call"),
    path("calls/<uuid:call_id>/remarks", calls.remarks, name="remarks"),
    path("permissions/every-chat", permissions.switch, name="every-chat"),
    path("permissions/<int:allowance_id>/revoke", permissions.revoke, name="revoke"),
]
