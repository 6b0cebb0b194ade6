from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.files import access, paths
from skillhub.files.models import File


class FolderForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), widget=forms.TextInput({"autofocus": True}))

    def clean_name(self) -> str:
        if not (name := paths.clean(self.cleaned_data["name"])):
            raise forms.ValidationError(_("Type a name."))
        return name


class MoveForm(FolderForm):
    def __init__(self, data: Any, file: File) -> None:
        super().__init__(data, initial={"name": file.name, "folder": paths.parent(file.path)})
        folders = access.own_files(file.owner).filter(content=None).exclude(pk=file.pk)
        others = folders.exclude(key__startswith=f"{file.key}/").order_by("key").values_list("path", flat=True)
        choices = [("", _("Files")), *((path, f"Files/{path}") for path in others)]
        self.fields["folder"] = forms.ChoiceField(label=_("Folder"), required=False, choices=choices)


class EmptyForm(forms.Form):
    shown_at = forms.DateTimeField()
