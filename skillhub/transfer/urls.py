from django.urls import path

from skillhub.transfer.views import exports, imports, preview

app_name = "transfer"
urlpatterns = [
    path("import", imports.start, name="import"),
    path("import/upload", imports.upload, name="upload"),
    path("imports/<uuid:import_id>", imports.show, name="show"),
    path("imports/<uuid:import_id>/progress", imports.progress, name="progress"),
    path("imports/<uuid:import_id>/stop", imports.stop, name="stop"),
    path("imports/<uuid:import_id>/discard", imports.discard, name="discard"),
    path("imports/<uuid:import_id>/choose", preview.choose, name="choose"),
    path("imports/<uuid:import_id>/confirm", preview.confirm, name="confirm"),
    path("imports/<uuid:import_id>/text", preview.text, name="text"),
    path("export", exports.export, name="export"),
    path("skills/<int:skill_id>/export", exports.export, name="export-skill"),
]
