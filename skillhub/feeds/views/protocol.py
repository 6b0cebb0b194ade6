from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from skillhub.feeds import allowance
from skillhub.feeds.views.replies import admit, for_agents


@for_agents
@require_POST
def mcp(request: HttpRequest) -> HttpResponse:
    feed = admit(request, allowance.MCP_REPLY)
    from skillhub.feeds.mcp.transport import answer  # The SDK takes a second to import. A view has its own thread.

    response = answer(request, feed)
    with suppress(allowance.Spent):  # The work is done, so it is the next request that waits.
        allowance.spend(feed, len(response.content))
    return response
