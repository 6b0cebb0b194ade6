from django.urls import path

from skillhub.personal.events import views

app_name = "events"
# An event's id goes in the query: on a CalDAV server it can hold any character.
urlpatterns = [
    path("calendar", views.week, name="week"),
    path("calendar/new", views.new, name="new"),
    path("calendar/event", views.edit, name="edit"),
    path("calendar/event/delete", views.delete, name="delete"),
    path("calendar/deleted/<int:deleted_event_id>/undo", views.undo, name="undo"),
    path("calendar/upload", views.upload, name="upload"),
    path("calendar/export", views.export, name="export"),
]
