"""What a browser needs in order to install Skillhub. None of it is about a user."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from skillhub.core.middleware import POLICY

ICONS = (("icon-192", 192, "any"), ("icon-512", 512, "any"), ("maskable-512", 512, "maskable"))


@login_not_required
@require_safe
def manifest(request: HttpRequest) -> HttpResponse:
    content = {
        "id": "/",
        "name": "Skillhub",
        "short_name": "Skillhub",
        "description": _("Write skills, and use them in a chat that asks before every risky action."),
        "start_url": "/",
        "scope": "/",
        "display": "standalone",
        "background_color": "#ffffff",
        "icons": [
            {"src": static(f"app/{name}.png"), "sizes": f"{size}x{size}", "type": "image/png", "purpose": purpose}
            for name, size, purpose in ICONS
        ],
        "shortcuts": [{"name": _("New chat"), "url": "/"}, {"name": _("Reminders"), "url": "/reminders"}],
        "share_target": {
            "action": reverse("webapp:share"),
            "method": "POST",
            "enctype": "multipart/form-data",
            "params": {"title": "title", "text": "text", "url": "url", "files": [{"name": "file", "accept": ["*/*"]}]},
        },
    }
    return JsonResponse(content, content_type="application/manifest+json")


@login_not_required
@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    """Not a static file: its address must never change, and sets the pages that it serves."""
    script = render_to_string("webapp/service-worker.js", {"version": settings.STATIC_VERSION})
    return HttpResponse(script, content_type="text/javascript; charset=utf-8")


@login_not_required
@require_safe
def offline(request: HttpRequest) -> HttpResponse:
    """The one page with a script inside it, since it is shown when none can be loaded."""
    nonce = request.META["STYLE_NONCE"]
    headers = {"Content-Security-Policy": f"{POLICY.format(nonce)}; script-src 'nonce-{nonce}'"}
    return HttpResponse(render_to_string("webapp/offline.html", {"nonce": nonce}), headers=headers)
