from django.urls import path

from skillhub.people.views import account, chats, data, people

app_name = "people"
urlpatterns = [
    path("chats/<uuid:chat_id>/export", chats.export, name="export-chat"),
    path("admin/people", people.people, name="list"),
    path("admin/people/new", people.add, name="add"),
    path("admin/people/<int:person_id>", people.person, name="person"),
    path("admin/people/<int:person_id>/role", people.set_role, name="role"),
    path("admin/people/<int:person_id>/reset", people.reset, name="reset"),
    path("admin/people/<int:person_id>/remove", people.remove, name="remove"),
    path("admin/people/<int:person_id>/restore", people.let_back_in, name="let-back-in"),
    path("admin/people/<int:person_id>/erase", people.erase, name="erase"),
    path("admin/data", data.data, name="data"),
    path("account/export", account.download, name="export"),
    path("account/delete", account.delete, name="delete-account"),
]
