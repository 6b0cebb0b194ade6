import hashlib
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.core.cache import cache
from django.core.exceptions import ValidationError

MAX_SIGN_IN_TRIES, SIGN_IN_PAUSE_MINUTES = 10, 5


def _email_field() -> forms.EmailField:
    return forms.EmailField(label="Email", widget=forms.EmailInput({"autofocus": True, "autocomplete": "username"}))


class SetupForm(forms.Form):
    email = _email_field()
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
    )
    code = forms.CharField(
        label="Setup code",
        help_text="Printed in the terminal where Skillhub is running. It shows that this server is yours.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )


class SignInForm(AuthenticationForm):
    username = _email_field()
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "The email or password is wrong."}

    def clean(self) -> dict[str, Any]:
        # Counted for each client address too, so that a stranger's guesses do not lock the owner out.
        client = self.request.META.get("REMOTE_ADDR") if self.request else ""
        who = f"{self.cleaned_data.get('username', '').lower()} {client}"
        key = "sign-in:" + hashlib.sha256(who.encode()).hexdigest()
        cache.add(key, 0, SIGN_IN_PAUSE_MINUTES * 60)
        if cache.incr(key) > MAX_SIGN_IN_TRIES:
            raise ValidationError(f"Too many wrong passwords. Try again in {SIGN_IN_PAUSE_MINUTES} minutes.")
        cleaned = super().clean()
        if self.get_user():
            cache.delete(key)
        return cleaned
