from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from skillhub.accounts.access import UserRequest
from skillhub.accounts.administrators import administrators_only
from skillhub.connectors.access import chat_models
from skillhub.people import retention
from skillhub.people.forms import RetentionForm


@administrators_only
def data(request: UserRequest) -> HttpResponse:
    form, doomed = RetentionForm(request.POST or None, initial={"days": retention.kept_days()}), 0
    if form.is_valid():
        days = form.cleaned_data["days"]
        doomed = retention.chats_past(days).count()
        # The button carries the number that was counted, so one that was typed after it is counted in its turn.
        if not doomed or request.POST.get("counted") == str(days):
            retention.keep_chats_for(days, actor=request.user)
            messages.success(request, _("Saved. Older chats are erased within the hour.") if doomed else _("Saved."))
            return redirect("people:data")
    return render(request, "people/data.html", {"form": form, "doomed": doomed, "models": chat_models()})
