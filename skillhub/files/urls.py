from django.urls import path

from skillhub.files.views import downloads, pages, uploads

app_name = "files"
urlpatterns = [
    path("files", pages.browse, name="list"),
    path("files/upload", uploads.upload, name="upload"),
    path("files/deleted", pages.deleted, name="deleted"),
    path("files/deleted/empty", pages.empty, name="empty"),
    path("files/<uuid:file_id>/download", downloads.download, name="download"),
    path("files/<uuid:file_id>/move", pages.move, name="move"),
    path("files/<uuid:file_id>/delete", pages.delete, name="delete"),
    path("files/<uuid:file_id>/restore", pages.restore, name="restore"),
    path("attachments/upload", uploads.attach, name="attach"),
    path("attachments/<uuid:attachment_id>", uploads.progress, name="attachment"),
    path("attachments/<uuid:attachment_id>/withdraw", uploads.withdraw, name="withdraw"),
    path("attachments/<uuid:attachment_id>/download", downloads.attached, name="attached"),
    path("attachments/<uuid:attachment_id>/thumbnail", downloads.thumbnail, name="thumbnail"),
]
