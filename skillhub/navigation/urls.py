from django.urls import path

from skillhub.navigation import views

app_name = "navigation"
urlpatterns = [
    path("palette", views.dialogs, name="dialogs"),
    path("palette/options", views.options, name="options"),
]
