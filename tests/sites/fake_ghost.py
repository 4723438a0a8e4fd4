"""A loopback server that answers as the Admin API of Ghost 6 was seen to, or as its docs say."""

import base64
import hmac
import json
import re
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY_ID, SECRET = "a1" * 12, "b2" * 32


class Ghost(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.stored, self.requests, self.uploads = {}, [], []
        self.fault = None
        """A status, a body and headers, sent in place of every answer."""
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def settings(self):
        return {"GHOST_URL": self.url, "GHOST_ADMIN_KEY": f"{KEY_ID}:{SECRET}"}

    def posts(self):
        return list(self.stored.values())

    def edit(self, id_, **fields):
        self.stored[id_] |= {**fields, "updated_at": str(time.time())}

    def make_live(self, id_):
        self.edit(id_, status="published")

    def delete(self, id_):
        del self.stored[id_]

    def add(self, title, content, status="published"):
        id_, slug = f"{len(self.stored):024x}", title.lower().replace(" ", "-")
        self.stored[id_] = {"id": id_, "tags": [{"name": "News"}], "slug": slug, "url": f"{self.url}/{slug}/"}
        self.edit(id_, title=title, status=status, lexical=content, html="<p>Rendered</p>")
        return id_, self.stored[id_]["url"]

    def answer(self, method, id_, query, fields):
        if method == "GET":
            size, page = min(100, int(query.get("limit", 15))), int(query.get("page", 1))
            found = [post for post in self.posts() if query["filter"] in _filters(post)]
            return 200, found[(page - 1) * size : page * size]
        if id_.endswith("/copy"):
            old = self.stored[id_.removesuffix("/copy")]
            return 201, [self.stored[self.add(f"{old['title']} (Copy)", old["lexical"], "draft")[0]]]
        if method == "POST":
            id_ = secrets.token_hex(12)
            self.stored[id_] = {"id": id_, "status": "draft", "tags": [], "url": f"{self.url}/p/{id_}/"}
        elif fields.get("updated_at") != self.stored[id_]["updated_at"]:
            return 409, "Saving failed! Someone else is editing this post."
        if "html" in fields:
            fields["html"] = _converted(fields["html"]) if query.get("source") == "html" else None
        self.edit(id_, **fields)
        return 201 if method == "POST" else 200, [self.stored[id_]]


def _filters(post):
    own = [f"id:'{post['id']}'", f"slug:'{post.get('slug')}'", f"status:{post['status']}"]
    return [*own, *(f"tag:{tag['name'].replace('#', 'hash-')}" for tag in post["tags"])]


def _converted(html):
    html = re.sub(r"<sup>(<a [^>]*>)(.*?)</a></sup>", r"\1<sup>\2</sup></a>", html)
    pieces = re.split(r"(?s)(<!--kg-card-begin: html-->.*?<!--kg-card-end: html-->)", html)
    return "".join(
        each if n % 2 else re.sub(r' id="[^"]*"|(?<=>)\n', "", each) for n, each in enumerate(pieces)
    )


def _is_signed(authorization):
    signed, _, signature = authorization.removeprefix("Ghost ").rpartition(".")
    header, claims = (json.loads(base64.urlsafe_b64decode(part + "==")) for part in signed.split("."))
    return (
        base64.urlsafe_b64decode(signature + "==")
        == hmac.digest(bytes.fromhex(SECRET), signed.encode(), "sha256")
        and (header["kid"], header["alg"], claims["aud"]) == (KEY_ID, "HS256", "/admin/")
        and time.time() < claims["exp"] <= claims["iat"] + 300
    )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.command)
        status, text, headers = self.server.fault or self._answer(url, body)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_POST = do_PUT = do_GET

    def do_HEAD(self):
        self.send_response(200 if self.path in self.server.uploads else 404)
        self.end_headers()

    def _answer(self, url, body):
        status, said = 401, "Invalid token: invalid signature"
        if _is_signed(self.headers["Authorization"]) and url.path.endswith("/images/upload/"):
            if name := re.search(rb'name="file"; filename="(.+?)"\r\nContent-Type: image/', body):
                self.server.uploads.append(
                    path := f"/content/images/{time.strftime('%Y/%m')}/{name[1].decode()}"
                )
                return 201, json.dumps({"images": [{"url": self.server.url + path}]}), {}
            status, said = 415, "Please select a valid image."
        elif _is_signed(self.headers["Authorization"]):
            id_ = url.path.removeprefix("/ghost/api/admin/posts/").strip("/")
            fields = json.loads(body)["posts"][0] if body else {}
            status, said = self.server.answer(self.command, id_, dict(parse_qsl(url.query)), fields)
        return status, json.dumps({"posts": said} if status < 300 else {"errors": [{"message": said}]}), {}

    def log_message(self, *_):
        pass
