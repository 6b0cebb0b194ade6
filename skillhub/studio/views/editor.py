"""The editor. Its requests are answered with the parts of the page that changed."""

import posixpath
from contextlib import AbstractContextManager
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from skillhub.accounts.access import UserRequest
from skillhub.chat import actions as chats
from skillhub.chat.access import own_chats
from skillhub.chat.models import Chat
from skillhub.chat.views.chats import page_context
from skillhub.core import downloads
from skillhub.core.text import storable, whole_number
from skillhub.core.undo import offer_undo
from skillhub.library import access, draft_files, drafts, examples
from skillhub.library.actions import SavedMeanwhile
from skillhub.library.files import StoredFiles
from skillhub.library.models import Draft
from skillhub.library.refusals import file_fault_refused
from skillhub.skillformat import MAX_BUNDLE_BYTES
from skillhub.studio import changes, panes
from skillhub.studio.models import Brief
from skillhub.studio.report import report
from skillhub.tools.access import all_tools


def _draft(request: UserRequest, draft_id: UUID) -> Draft:
    return get_object_or_404(access.own_drafts(request.user), pk=draft_id)


def _editing(request: UserRequest, draft_id: UUID) -> AbstractContextManager[Draft]:
    writer, seen = storable(request.POST.get("writer", ""))[:32], whole_number(request.POST.get("seen"))
    return drafts.editing(
        _draft(request, draft_id), writer=writer, seen=seen, base=whole_number(request.POST.get("base"))
    )


def _stored(request: UserRequest, draft_id: UUID) -> Draft:
    """Apart from what follows it, so that a refusal there does not undo this."""
    with _editing(request, draft_id) as draft:
        panes.take_input(draft, request.POST)
    return draft


def _context(request: UserRequest, draft: Draft, pane: str = "") -> dict[str, Any]:
    known = all_tools(request.user)
    skill = access.visible_skills(request.user).filter(pk=draft.skill_id, team=None).first() if draft.skill_id else None
    opened = panes.context(draft, pane, known) if pane else {}
    shared = draft.skill if draft.skill and draft.skill.team_id else None
    return {"draft": draft, "skill": skill, "shared": shared, "report": report(draft, request.user, known), **opened}


def _update(request: UserRequest, draft: Draft, pane: str = "", **more: Any) -> HttpResponse:
    response = render(request, "studio/update.html", {**_context(request, draft, pane), **more, "oob": True})
    return trigger_client_event(response, "draft-kept", {"target": "body"})


def _trial(request: UserRequest, draft: Draft) -> Chat:
    return own_chats(request.user).filter(draft=draft).first() or chats.create_chat(actor=request.user, draft=draft)


def editor(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = drafts.refresh(_draft(request, draft_id))
    if Brief.objects.filter(draft=draft).exists():
        return redirect("studio:writing", draft.pk)
    try:
        context = _context(request, draft, panes.FORM)
    except ValidationError:
        context = _context(request, draft, panes.SOURCE)
    trial = page_context(_trial(request, draft), request)
    return render(request, "studio/editor.html", {**context, **trial, "writer": uuid4().hex})


@require_POST
def keep(request: UserRequest, draft_id: UUID) -> HttpResponse:
    return _update(request, _stored(request, draft_id))


@require_POST
def open_pane(request: UserRequest, draft_id: UUID) -> HttpResponse:
    pane = request.POST.get("open") or panes.SOURCE
    return _update(request, _stored(request, draft_id), pane, line=request.POST.get("line", ""))


@require_POST
def save(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _stored(request, draft_id)
    if draft.skill and draft.skill.team_id:
        return _on_to_propose(draft)
    try:
        draft = drafts.save(draft, actor=request.user, over=whole_number(request.POST.get("over")))
    except SavedMeanwhile:
        newer = access.own_skills(request.user).get(pk=draft.skill_id or 0).version
        mine = drafts.text_of(draft), StoredFiles(draft)
        return _update(request, draft, newer=newer, changes=changes.between((newer.text, StoredFiles(newer)), mine))
    return _update(request, draft, saved=True)


def _on_to_propose(draft: Draft) -> HttpResponse:
    with file_fault_refused():
        drafts.read(draft)
    return HttpResponseClientRedirect(reverse("sharing:propose-draft", args=[draft.pk]))


@require_POST
def add_examples(request: UserRequest, draft_id: UUID) -> HttpResponse:
    """`only` is the one whose button was pressed; without it, all that were offered are added."""
    draft, offered = _stored(request, draft_id), request.POST.getlist("examples")[:50]
    texts = [examples.checked(each) for each in request.POST.getlist("only")[:1] or offered or [""]]
    with _editing(request, draft.pk) as draft:
        drafts.add_examples(draft, texts)
    pane = panes.SOURCE if request.POST.get("pane") == panes.SOURCE else ""
    return _update(request, draft, pane, added=True, suggested=[each for each in offered if each not in texts])


@require_POST
def add_file(request: UserRequest, draft_id: UUID) -> HttpResponse:
    path = request.POST.get("path", "").strip()
    with _editing(request, _stored(request, draft_id).pk) as draft:
        if path not in draft.manifest:
            draft_files.add_file(draft, path)
    return _update(request, draft, panes.FILE + path)


@require_POST
def upload(request: UserRequest, draft_id: UUID) -> HttpResponse:
    folder, uploads, path = request.POST.get("folder", "").strip().strip("/"), request.FILES.getlist("files"), ""
    with _editing(request, _stored(request, draft_id).pk) as draft:
        if not uploads or sum(each.size or 0 for each in uploads) > MAX_BUNDLE_BYTES:
            raise ValidationError(
                _("Choose one or more files, of %(limit)s MiB at most.") % {"limit": MAX_BUNDLE_BYTES // 2**20}
            )
        for each in uploads:
            draft_files.upload_file(draft, path := posixpath.join(folder, each.name or ""), each.read())
    return _update(request, draft, panes.FILE + path)


@require_POST
def move_file(request: UserRequest, draft_id: UUID) -> HttpResponse:
    path = request.POST.get("path", "").strip()
    with _editing(request, _stored(request, draft_id).pk) as draft:
        draft_files.move_file(draft, request.POST.get("pane", "").removeprefix(panes.FILE), path)
    return _update(request, draft, panes.FILE + path)


@require_POST
def remove_file(request: UserRequest, draft_id: UUID) -> HttpResponse:
    with _editing(request, _stored(request, draft_id).pk) as draft:
        draft_files.remove_file(draft, request.POST.get("pane", "").removeprefix(panes.FILE))
    return _update(request, draft, panes.FORM if draft.fields or not draft.text else panes.SOURCE)


@require_POST
def put_back_file(request: UserRequest, draft_id: UUID) -> HttpResponse:
    with _editing(request, _stored(request, draft_id).pk) as draft:
        draft_files.put_back_file(draft, path := request.POST.get("removed", ""))
    return _update(request, draft, panes.FILE + path)


def download(request: UserRequest, draft_id: UUID) -> HttpResponse:
    files, path = StoredFiles(_draft(request, draft_id)), request.GET.get("path", "")
    if path not in files:
        raise Http404
    return downloads.whole(files[path], path)


@require_POST
def new_trial(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _draft(request, draft_id)
    old = _trial(request, draft)
    chats.delete_chat(old)
    chat = chats.create_chat(actor=request.user, draft=draft, model=old.model)
    return render(request, "chat/chat.html#page", page_context(chat, request))


@require_POST
def discard(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _draft(request, draft_id)
    drafts.discard(draft)
    offer_undo(request, _("Discarded the draft."), reverse("studio:restore-draft", args=[draft.pk]))
    if draft.skill and draft.skill.current_id and not draft.skill.deleted_at:
        return redirect("studio:skill", draft.skill.pk)
    return redirect("library:list")


@require_POST
def restore(request: UserRequest, draft_id: UUID) -> HttpResponse:
    drafts.restore(get_object_or_404(access.deleted_drafts(request.user), pk=draft_id))
    return redirect("studio:editor", draft_id)
