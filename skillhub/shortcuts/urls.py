from django.urls import URLPattern

app_name = "shortcuts"
urlpatterns: list[URLPattern] = []
