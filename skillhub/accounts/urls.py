from django.urls import path

from skillhub.accounts.views import account, entry, words

app_name = "accounts"
urlpatterns = [
    path("setup", entry.setup, name="setup"),
    path("sign-in", entry.sign_in, name="sign-in"),
    path("sign-out", entry.sign_out, name="sign-out"),
    path("forgot-password", entry.forgot, name="forgot"),
    path("reset-password", entry.reset, name="reset"),
    path("words/<slug:language>.js", words.catalogue, name="words"),
    path("account", account.account, name="account"),
    path("account/locale", account.set_locale, name="locale"),
    path("account/name", account.rename, name="rename"),
    path("account/tokens", account.create_token, name="create-token"),
    path("account/tokens/<int:token_id>/revoke", account.revoke_token, name="revoke-token"),
]
