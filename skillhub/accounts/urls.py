from django.urls import path

from skillhub.accounts import views

app_name = "accounts"
urlpatterns = [
    path("setup", views.setup, name="setup"),
    path("sign-in", views.sign_in, name="sign-in"),
    path("sign-out", views.sign_out, name="sign-out"),
    path("account", views.account, name="account"),
    path("account/tokens", views.create_token, name="create-token"),
    path("account/tokens/<int:token_id>/revoke", views.revoke_token, name="revoke-token"),
]
