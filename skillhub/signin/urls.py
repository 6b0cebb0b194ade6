from django.urls import path

from skillhub.signin.views import admin, entry

app_name = "signin"
urlpatterns = [
    path("sign-up", entry.sign_up, name="sign-up"),
    path("sign-in/<slug:provider_name>", entry.begin, name="begin"),
    path("sign-in/<slug:provider_name>/callback", entry.callback, name="callback"),
    path("account/identities/<int:identity_id>/unlink", entry.unlink, name="unlink"),
    path("admin/sign-in", admin.overview, name="admin"),
    path("admin/sign-in/<slug:provider_name>", admin.edit, name="provider"),
    path("admin/sign-in/<slug:provider_name>/remove", admin.remove, name="remove"),
]
