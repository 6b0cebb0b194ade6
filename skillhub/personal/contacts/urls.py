from django.urls import path

from skillhub.personal.contacts import views

app_name = "contacts"
urlpatterns = [
    path("contacts", views.listing, name="list"),
    path("contacts/deleted", views.deleted, name="deleted"),
    path("contacts/export", views.export, name="export"),
    path("contacts/new", views.new, name="new"),
    path("contacts/refresh", views.refresh, name="refresh"),
    path("contacts/upload", views.upload, name="upload"),
    path("contacts/<uuid:contact_id>", views.show, name="show"),
    path("contacts/<uuid:contact_id>/delete", views.delete, name="delete"),
    path("contacts/<uuid:contact_id>/edit", views.edit, name="edit"),
    path("contacts/<uuid:contact_id>/restore", views.restore, name="restore"),
]
