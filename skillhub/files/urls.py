from django.urls import path

from skillhub.files.views import downloads

app_name = "files"
urlpatterns = [
    path("files/<uuid:file_id>/download", downloads.download, name="download"),
]
