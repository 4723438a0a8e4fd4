"""A loopback server that plays Wikipedia, Tavily, SearXNG and the sites that they point to.

    with FakeWeb() as web:
        web.article("Tide", "Tides follow the Moon.\\n\\n== Range ==\\nSpring tides are larger.")
        web.page("/tides", html("Tide tables", "Harbours publish tide tables."))
        environment = web.settings("wikipedia", "tavily", "searxng")
        ...
        assert web.repeated() == []

A search lists whatever shares a word with the query, most shared words first.
"""

import json
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

TAVILY_KEY = "tvly-not-a-real-key"
PUBLIC = "http://www.harbour.example"


@dataclass(frozen=True)
class Request:
    service: str
    """One of wikipedia, tavily, searxng, robots and page."""
    path: str
    params: dict
    headers: dict

    @property
    def key(self):
        return self.path, json.dumps(self.params, sort_keys=True)


@dataclass(frozen=True)
class Reply:
    body: str | bytes | dict = ""
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


def html(title, *paragraphs):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title></head><body>"
        f'<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f"<article><h1>{escape(title)}</h1>{body}</article></body></html>"
    )


class FakeWeb:
    def __init__(self):
        self.log = []
        self.faults = {}
        """A Reply by service name, sent in place of every answer of that service."""
        self.before_reply = lambda request: None
        """Called on the server's thread once a request is logged. Block in it to hold the reply."""
        self._articles = {}
        self._pages = {}
        self._listed = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.web = self
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def settings(self, *services):
        """The environment that turns on these services and no others, and lets results lead here."""
        values = {"AGENCY_WIKIPEDIA_URL": "off", "AGENCY_ALLOW_HOSTS": f"127.0.0.1:{self.port}"}
        if "wikipedia" in services:
            values["AGENCY_WIKIPEDIA_URL"] = self.url + "/wikipedia/{language}/w/api.php"
            values["AGENCY_CONTACT"] = "tests@example.org"
        if "tavily" in services:
            values |= {"AGENCY_TAVILY_URL": f"{self.url}/tavily", "TAVILY_API_KEY": TAVILY_KEY}
        if "searxng" in services:
            values["SEARXNG_URL"] = f"{self.url}/searxng"
        return values

    def public_page(self, path, body, monkeypatch, **reply):
        """A page that the user may name and cite: it has a public host, and this server is the proxy."""
        monkeypatch.setenv("HTTP_PROXY", self.url)
        self.page(path, body, **reply)
        return PUBLIC + path

    def article(self, title, extract, language="en", disambiguation=False):
        """Adds a Wikipedia article, a paragraph a line, and returns its URL."""
        url = f"{self.url}/wiki/{quote(title.replace(' ', '_'))}"
        props = {"pageprops": {"disambiguation": ""}} if disambiguation else {}
        self._articles[language, title] = {"title": title, "extract": extract, "fullurl": url, **props}
        return url

    def page(self, path, body, listed=True, **reply):
        """Serves `body` with any other fields of a Reply, and returns its URL."""
        self._pages[path] = Reply(body, **reply)
        if listed and isinstance(body, str):
            title = re.search("<title>(.*?)</title>", body)
            paragraphs = " ".join(re.findall("<p>(.*?)</p>", body, re.DOTALL))
            self.result(self.url + path, title[1] if title else path, paragraphs or body)
        return self.url + path

    def result(self, url, title, text):
        """Makes Tavily and SearXNG list a URL, whether or not anything is there."""
        self._listed[url] = {"url": url, "title": title, "content": text}

    def robots(self, text):
        self.page("/robots.txt", text, listed=False, type="text/plain")

    def requests(self, service):
        return [request for request in self.log if request.service == service]

    def repeated(self):
        """The paths and parameters of the requests that came more than once."""
        return [key for key, count in Counter(request.key for request in self.log).items() if count > 1]

    def answer(self, request):
        self.log.append(request)
        self.before_reply(request)
        if request.service in self.faults:
            return self.faults[request.service]
        if request.service == "wikipedia":
            return Reply(self._wikipedia(request.path.split("/")[2], request.params))
        if request.service == "tavily":
            is_keyless = request.headers.get("x-tavily-access-mode") == "keyless"
            if request.headers.get("authorization") != (None if is_keyless else f"Bearer {TAVILY_KEY}"):
                return Reply({"detail": {"error": "The key is not valid."}}, 401)
            return Reply({"results": self._results(request.params["query"])[: request.params["max_results"]]})
        if request.service == "searxng":
            return Reply({"results": self._results(request.params["q"]), "unresponsive_engines": []})
        return self._pages.get(request.path, Reply("Nothing here.", 404))

    def _results(self, query):
        return _ranked(query, self._listed.values(), "content")

    def _wikipedia(self, language, params):
        if params.get("list") == "search":
            articles = [article for (code, _), article in self._articles.items() if code == language]
            found = _ranked(params["srsearch"], articles, "extract")[: int(params["srlimit"])]
            pages = {"pages": found[: int(params["gsrlimit"])]} if found and "generator" in params else {}
            return {"query": {"search": [{"ns": 0, "title": article["title"]} for article in found], **pages}}
        title = params["titles"]
        return {
            "query": {"pages": [self._articles.get((language, title), {"title": title, "missing": True})]}
        }


def _ranked(query, records, text_field):
    def words(text):
        return {word[:5] for word in re.findall(r"[\u3040-\u9fff]|\w{4,}", text.lower())}

    shared = [(len(words(query) & words(f"{r['title']} {r[text_field]}")), r) for r in records]
    return [record for count, record in sorted(shared, key=lambda pair: -pair[0]) if count]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._serve(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self._serve(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _serve(self, params):
        path = unquote(urlsplit(self.path).path)
        first = path.split("/")[1].removesuffix(".txt")
        service = first if first in ("wikipedia", "tavily", "searxng", "robots") else "page"
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.web.answer(Request(service, path, params, headers))
        try:
            self._send(reply)
        except ConnectionError:
            self.close_connection = True  # The client was killed, or gave up.

    def _send(self, reply):
        is_json = isinstance(reply.body, dict)
        body = json.dumps(reply.body) if is_json else reply.body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json" if is_json else reply.type, "Content-Length": len(body)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """The log is `FakeWeb.log`."""
