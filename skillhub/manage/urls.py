from django.urls import path

from skillhub.manage import views

app_name = "manage"
urlpatterns = [
    path("models", views.models, name="models"),
    path("models/search", views.search, name="search"),
    path("models/preset", views.preset, name="preset"),
    path("models/server", views.add_server, name="add-server"),
    path("models/file", views.add_file, name="add-file"),
    path("models/download", views.download, name="download"),
    path("models/<int:model_id>", views.edit, name="edit"),
    path("models/<int:model_id>/private", views.switch_private, name="switch-private"),
    path("models/<int:model_id>/default", views.make_default, name="make-default"),
    path("models/<int:model_id>/remove", views.remove, name="remove"),
]
