from django.urls import path

from skillhub.personal import views

app_name = "personal"
urlpatterns = [
    path("privacy", views.privacy, name="privacy"),
    path("privacy/<slug:kind>/allow", views.allow, name="allow"),
    path("privacy/<slug:kind>/revoke", views.revoke, name="revoke"),
]
