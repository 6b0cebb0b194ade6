from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.text import whole_number
from skillhub.teams import notifications
from skillhub.teams.views.frame import PAGE_SIZE


def notification_list(request: UserRequest) -> HttpResponse:
    own = request.user.notifications.all()
    context = {
        "newest_unread": own.filter(read=False).values_list("pk", flat=True).first(),
        "page": Paginator(own, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "teams/notifications.html", context)


def follow(request: UserRequest, notification_id: int) -> HttpResponse:
    notification = get_object_or_404(request.user.notifications, pk=notification_id)
    notifications.mark_read(notification)
    return HttpResponseRedirect(notification.path or "/notifications")


@require_POST
def mark_all_read(request: UserRequest) -> HttpResponse:
    notifications.mark_all_read(request.user, whole_number(request.POST.get("up_to")))
    return redirect("teams:notifications")
