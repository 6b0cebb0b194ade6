"""The administrator's Models page, which is also the second step of a first run."""

import asyncio
import json
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts.access import UserRequest
from skillhub.accounts.administrators import administrators_only
from skillhub.connectors import access, servers
from skillhub.connectors.models import ChatModel, Download
from skillhub.core.forms import errors_shown_in
from skillhub.manage import actions
from skillhub.manage.forms import ModelForm, ServerForm
from skillhub.manage.presets import PRESETS
from skillhub.providers import ProviderError


def _built_in() -> dict[str, Any]:
    name = settings.BUILT_IN_MODEL.rpartition("/")[2]
    return {
        "download": Download.objects.first(),
        "built_in_name": name.removesuffix(".gguf"),
        "is_standard": settings.BUILT_IN_MODEL == settings.STANDARD_MODEL,
        "built_in_present": (settings.MODELS_DIR / name).exists(),
        "files": access.unused_model_files(),
        "models_dir": settings.MODELS_DIR,
    }


def _added(request: UserRequest) -> HttpResponse:
    first = ChatModel.objects.count() == 1
    messages.success(request, _("The model is ready."))
    return HttpResponseClientRedirect("/" if first else "/models")


@administrators_only
def models(request: UserRequest) -> HttpResponse:
    context = {"models": access.chat_models(), "form": ServerForm(), "presets": PRESETS}
    return render(request, "manage/models.html", context | _built_in())


@administrators_only
def preset(request: UserRequest) -> HttpResponse:
    form = ServerForm(initial=PRESETS.get(request.GET.get("service", "")))
    return render(request, "manage/models.html#address", {"form": form})


@administrators_only
def search(request: UserRequest) -> HttpResponse:
    added = set(ChatModel.objects.values_list("url", "name"))
    found = asyncio.run(servers.find_servers(settings.MODEL_SEARCH))
    offers = [(url, name) for url, names in found.items() for name in names if (url, name) not in added]
    return render(request, "manage/models.html#found", {"offers": offers, "any_server": bool(found)})


@administrators_only
@require_POST
def add_server(request: UserRequest) -> HttpResponse:
    form, offered = ServerForm(request.POST), list[str]()
    if form.is_valid():
        url, key, name, api = (form.cleaned_data[field] for field in ("url", "key", "name", "api"))
        try:
            # Some servers have no list of models, so the administrator may insist.
            insists = name and "unchecked" in request.POST
            url, offered = (url, [name]) if insists else asyncio.run(servers.list_models(url, key, api))
        except ProviderError as error:
            form.add_error(None, str(error))
        if name in offered or (not name and len(offered) == 1):
            actions.add_server_model(url, key, name or offered[0], api, actor=request.user)
            return _added(request)
        if name and offered:
            form.add_error("name", _('This server does not list a model named "%(name)s".') % {"name": name})
    return render(request, "manage/models.html#outcome", {"form": form, "offered": sorted(offered)})


@administrators_only
@require_POST
def add_file(request: UserRequest) -> HttpResponse:
    actions.add_model_file(request.POST.get("name", ""), actor=request.user)
    return _added(request)


@administrators_only
def download(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        action = actions.cancel_download if "cancel" in request.POST else actions.start_download
        action(settings.BUILT_IN_MODEL, actor=request.user)
    context = _built_in()
    if context["built_in_present"] and not context["download"]:
        return _added(request)
    return render(request, "manage/models.html#built-in", context)


@administrators_only
def edit(request: UserRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(ChatModel, pk=model_id)
    options = json.dumps(model.options) if model.options else ""
    initial = model_to_dict(model, ["url", "api", "name", "window", "sees_images", "may_see_private"])
    form = ModelForm(request.POST or None, model=model, initial=initial | {"options": options})
    if form.is_valid():
        with errors_shown_in(form):
            actions.change_model(model, actor=request.user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("manage:models")
    return render(request, "manage/model.html", {"form": form, "model": model})


@administrators_only
@require_POST
def switch_private(request: UserRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(access.chat_models(), pk=model_id)
    actions.change_model(model, actor=request.user, may_see_private="allowed" in request.POST)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


@administrators_only
@require_POST
def make_default(request: UserRequest, model_id: int) -> HttpResponse:
    actions.make_default(get_object_or_404(access.chat_models(), pk=model_id), actor=request.user)
    return redirect("manage:models")


@administrators_only
@require_POST
def remove(request: UserRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(access.chat_models(), pk=model_id)
    messages.success(request, _("Removed %(model)s.") % {"model": model})
    actions.remove_model(model, actor=request.user)
    return redirect("manage:models")
