from django.urls import path

from skillhub.chat.views import chats, turns

app_name = "chat"
urlpatterns = [
    path("", chats.new, name="new"),
    path("chats", chats.chat_list, name="list"),
    path("chats/suggestions", chats.suggestions, name="suggestions"),
    path("chats/<uuid:chat_id>", chats.show, name="show"),
    path("chats/<uuid:chat_id>/rename", chats.rename, name="rename"),
    path("chats/<uuid:chat_id>/stop", chats.stop, name="stop"),
    path("chats/<uuid:chat_id>/delete", chats.delete, name="delete"),
    path("chats/<uuid:chat_id>/restore", chats.restore, name="restore"),
    path("chats/<uuid:chat_id>/pins/<int:skill_id>", chats.pin, name="pin"),
    path("turns/<int:turn_id>", turns.message, name="message"),
    path("turns/<int:turn_id>/edit", turns.edit_message, name="edit-message"),
    path("turns/<int:turn_id>/retry", turns.retry, name="retry"),
    path("calls/<uuid:call_id>", turns.card, name="card"),
    path("calls/<uuid:call_id>/approve", turns.decide, {"approve": True}, name="approve"),
    path("calls/<uuid:call_id>/deny", turns.decide, {"approve": False}, name="deny"),
    path("calls/<uuid:call_id>/edit", turns.edit_call, name="edit-call"),
]
