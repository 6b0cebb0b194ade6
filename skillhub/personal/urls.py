from django.urls import path

from skillhub.personal import views

app_name = "personal"
urlpatterns = [
    path("privacy/<slug:kind>/allow", views.allow, name="allow"),
]
