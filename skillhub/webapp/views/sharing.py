"""Takes what another app shares. The page that answers hands it to a new chat's message box, which sends nothing."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from skillhub.accounts.models import User
from skillhub.core.text import with_unix_lines
from skillhub.files import attachments, paths, quota
from skillhub.files.errors import WorkspaceError


def _text(request: HttpRequest) -> str:
    """Apps differ in what they put where, and often put the title or the link in the text as well."""
    title, text, url = (with_unix_lines(request.POST.get(name, "")).strip() for name in ("title", "text", "url"))
    return "\n".join(filter(None, ["" if title in text or title == url else title, text, "" if url in text else url]))


def _attach(request: HttpRequest, user: User, problems: list[str]) -> list[dict[str, object]]:
    uploads = request.FILES.getlist("file")
    attached: list[dict[str, object]] = []
    for upload in uploads[: attachments.MAX_ATTACHMENTS]:
        try:
            quota.check_file_size(name := paths.name_from(upload.name or ""), upload.size or 0)
            each = attachments.attach(user, name, upload.read())
            attached.append({"id": each.pk, "url": reverse("files:attachment", args=[each.pk]), "name": each.name})
        except WorkspaceError as error:
            problems.append(str(error))
    if len(uploads) > attachments.MAX_ATTACHMENTS:
        problem = _("A message can have %(limit)s files. The rest were left out.")
        problems.append(problem % {"limit": attachments.MAX_ATTACHMENTS})
    return attached


@csrf_exempt  # A share has no token. The browser says instead whether a site made the request.
@login_not_required
@require_POST
def share(request: HttpRequest) -> HttpResponse:
    problems, files = [], []
    if request.headers.get("Sec-Fetch-Site") not in ("none", "same-origin"):
        problems.append(_("This may have come from another site, so no files were taken. Read it before you go on."))
    elif isinstance(request.user, User):
        files = _attach(request, request.user, problems)
    elif request.FILES:
        problems.append(_("You are signed out, so the files were not taken. Sign in, then share them again."))
    shared = {"text": _text(request), "files": files, "user": request.user.pk}
    # No token: another site's request comes without our cookies, and a new one would break the pages that are open.
    return render(request, "webapp/share.html", {"shared": shared, "problems": problems, "csrf_token": ""})
