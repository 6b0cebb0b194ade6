from typing import Any

from django import template

from skillhub.accounts.access import UserRequest
from skillhub.navigation import places

register = template.Library()


@register.simple_tag
def sidebar_places(request: UserRequest, waiting_reviews: int) -> dict[str, Any]:
    """A place under More also gets a row while the user is there, or while something waits there."""
    here = places.section_of(request.path, request.resolver_match.app_name if request.resolver_match else "")
    rows = dict.fromkeys([places.SKILLS, places.LIBRARY, places.REVIEWS if waiting_reviews else None, here])
    return {"here": here, "rows": [each for each in rows if each], "more": places.under_more(request.user)}
