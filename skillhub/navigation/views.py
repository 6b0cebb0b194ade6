"""The command palette and the list of keys. A page asks for each when it is first opened."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from skillhub.accounts.access import UserRequest
from skillhub.navigation import finding


@require_GET
def dialogs(request: UserRequest) -> HttpResponse:
    return render(request, "navigation/dialogs.html")


@require_GET
def options(request: UserRequest) -> HttpResponse:
    return render(request, "navigation/options.html", {"found": finding.find(request.user, request.GET.get("q", ""))})
