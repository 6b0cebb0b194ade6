"""The Routing page: how skills are matched, a message to try, and the user's own examples."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.undo import offer_undo
from skillhub.library import access, embedding, examples, matches
from skillhub.library.models import Example
from skillhub.library.routing import route_for, still_to_embed


def _status(request: UserRequest) -> dict[str, object]:
    model = embedding.model()
    model.fetch()
    found = model.status()
    return {"embedding": found, "waiting": still_to_embed(request.user) if found.state == "ready" else 0}


def page(request: UserRequest) -> HttpResponse:
    taught = access.own_examples(request.user).select_related("skill").order_by("skill__slug", "pk")
    return render(request, "library/routing.html", {**_status(request), "examples": taught})


def status(request: UserRequest) -> HttpResponse:
    return render(request, "library/routing.html#status", _status(request))


@require_POST
def try_message(request: UserRequest) -> HttpResponse:
    if not (text := request.POST.get("message", "").strip()[: matches.MAX_TRIED]):
        return HttpResponse()
    routing = route_for(request.user, text)
    context = {"rows": matches.rows_of(request.user, routing), "routing": routing}
    return render(request, "library/routing.html#outcome", context)


@require_POST
def remove_example(request: UserRequest, example_id: int) -> HttpResponse:
    examples.set_removed(get_object_or_404(access.own_examples(request.user), pk=example_id), True)
    offer_undo(request, _("Removed the example."), reverse("library:restore-example", args=[example_id]))
    return redirect("library:routing")


@require_POST
def restore_example(request: UserRequest, example_id: int) -> HttpResponse:
    examples.set_removed(get_object_or_404(Example, user=request.user, pk=example_id), False)
    return redirect("library:routing")
