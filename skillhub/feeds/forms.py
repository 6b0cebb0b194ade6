from django import forms
from django.utils.translation import gettext_lazy


class FeedForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=100,
        widget=forms.TextInput({"placeholder": gettext_lazy("Work laptop"), "autocomplete": "off"}),
    )
