from django.urls import path

from skillhub.personal.reminders import views

app_name = "reminders"
urlpatterns = [
    path("reminders", views.reminder_list, name="list"),
    path("reminders/refresh", views.refresh, name="refresh"),
    path("reminders/upload", views.upload, name="upload"),
    path("reminders/export", views.export, name="export"),
    path("reminders/<int:reminder_id>", views.edit, name="edit"),
    *(
        path(f"reminders/<int:reminder_id>/{view.__name__}", view, name=view.__name__)
        for view in (views.complete, views.reopen, views.snooze, views.delete, views.restore)
    ),
]
