"""A site that records requests byte for byte, and the three search services as their documentation describes them."""

from collections import deque

from aiohttp import web

from tests.support.servers import LoopbackServer, Received, Service

BRAVE_KEY, TAVILY_KEY = "BSA-PLANTED-brave", "tvly-PLANTED-tavily"
PERIODS = ("day", "week", "month", "year")
PAGES = [
    ("Tea [a guide]", "https://tea.example/wiki/Tea_(drink)", "Steep  for\nthree minutes."),
    ("Green tea", "https://green.example/", "Use cooler water."),
]


class Recorder(Service):
    async def handle(self, request):
        self.received.append(Received(request.method, request.raw_path, request.headers, await request.read()))
        reply = self.replies.get(request.path, {"text": "ok"})
        return await reply(request) if callable(reply) else web.Response(**reply)


class SearchEngines(LoopbackServer):
    """`mishaps` are given first, one for each request that is otherwise sound."""

    def reset(self):
        self.pages, self.asked, self.mishaps = list(PAGES), [], deque()
        self.formats, self.unresponsive = ["html", "json"], []

    async def handle(self, request):
        routes = {("GET", "/searx/search"): self.searxng, ("GET", "/res/v1/web/search"): self.brave}
        routes["POST", "/search"] = self.tavily
        if not (route := routes.get((request.method, request.path))):
            raise web.HTTPNotFound
        self.asked.append(fields := await request.json() if request.method == "POST" else dict(request.query))
        reply = route(request.headers, fields)
        return web.Response(**self.mishaps.popleft()) if reply.status == 200 and self.mishaps else reply

    def searxng(self, headers, fields):
        if fields.get("format", "html") not in self.formats:
            return web.Response(status=403, text="<title>403 Forbidden</title>", content_type="text/html")
        if not fields.get("q") or fields.get("time_range", "day") not in PERIODS:
            return web.json_response({"error": "No query"}, status=400)
        if any(word.startswith("!!") for word in fields["q"].split()):
            return web.Response(status=302, headers={"Location": "/another-engine"})
        results = [{"title": t, "url": url, "content": text, "publishedDate": None} for t, url, text in self.pages]
        return web.json_response({"results": results, "answers": [], "unresponsive_engines": self.unresponsive})

    def brave(self, headers, fields):
        words, count = fields.get("q", ""), int(fields.get("count", 20))
        is_sound = len(words) <= 400 and 0 < len(words.split()) <= 50 and 1 <= count <= 20
        is_sound &= fields.get("freshness", "pd") in ("pd", "pw", "pm", "py")
        is_known = headers.get("X-Subscription-Token") == BRAVE_KEY
        if not (is_known and is_sound):
            error = {"status": 422, "code": "VALIDATION" if is_known else "SUBSCRIPTION_TOKEN_INVALID"}
            return web.json_response({"type": "ErrorResponse", "error": error}, status=422)
        form = "{}" if fields.get("text_decorations") == "false" else "<strong>{}</strong>"
        results = [{"title": t, "url": url, "description": form.format(text)} for t, url, text in self.pages[:count]]
        return web.json_response({"type": "search"} | ({"web": {"results": results}} if results else {}))

    def tavily(self, headers, fields):
        if headers.get("Authorization") != f"Bearer {TAVILY_KEY}":
            return web.json_response({"detail": {"error": f"Invalid key {headers.get('Authorization')}"}}, status=401)
        is_sound = 0 < len(fields.get("query", "")) <= 400 and 0 <= fields.get("max_results", 5) <= 20
        if not (is_sound and fields.get("time_range", "day") in PERIODS):
            return web.json_response({"detail": {"error": "Invalid request"}}, status=400)
        pages = self.pages[: fields.get("max_results", 5)]
        return web.json_response({"results": [{"title": t, "url": url, "content": text} for t, url, text in pages]})
