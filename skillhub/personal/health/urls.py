from django.urls import path

from skillhub.personal.health import views

app_name = "health"
urlpatterns = [
    path("health", views.page, name="page"),
    path("health/upload", views.upload, name="upload"),
    path("health/download", views.download, name="download"),
    path("health/delete", views.delete_all, name="delete-all"),
    path("health/deleted/bring-back", views.restore_all, name="restore-all"),
    path("health/deleted/erase", views.erase, name="erase"),
    path("health/imports/<uuid:health_import_id>/progress", views.progress, name="progress"),
    path("health/imports/<uuid:health_import_id>/delete", views.delete, name="delete"),
    path("health/imports/<uuid:health_import_id>/restore", views.restore, name="restore"),
]
