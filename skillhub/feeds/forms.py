from django import forms


class FeedForm(forms.Form):
    name = forms.CharField(
        label="Name", max_length=100, widget=forms.TextInput({"placeholder": "Work laptop", "autocomplete": "off"})
    )
