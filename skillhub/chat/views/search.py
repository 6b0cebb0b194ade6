from django.http import HttpResponse
from django.shortcuts import render

from skillhub.accounts.access import UserRequest
from skillhub.chat import search
from skillhub.core.text import storable, whole_number

HITS_A_PAGE = 30


def show(request: UserRequest) -> HttpResponse:
    query, skip = storable(request.GET.get("q", "")), whole_number(request.GET.get("skip")) or 0
    found = search.find(request.user, query, skip, HITS_A_PAGE)
    context = {"query": query[: search.MAX_QUERY], "found": found, "skip": skip, "next": skip + HITS_A_PAGE}
    return render(request, "chat/search.html#hits" if request.htmx else "chat/search.html", context)
