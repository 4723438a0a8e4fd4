"""Ghost, through its Admin API and a custom integration's key."""

import base64
import hmac
import json
import re
import time
from typing import Any, ClassVar

from agency.errors import InputError
from agency.sites.site import Article, Post, Site

KEY = re.compile(r"([0-9a-f]{24}):([0-9a-f]{64})")
TOKEN_SECONDS = 240
LONGEST_TITLE, LONGEST_DESCRIPTION = 255, 300
SOURCE_LIST = re.compile(r'(?s)<section id="sources">\n(<h2>.*?</h2>)(.*)</section>')


class Ghost(Site):
    name = "Ghost"
    needs: ClassVar = {
        "GHOST_URL": "the site's address",
        "GHOST_ADMIN_KEY": "an Admin API key, from Settings > Integrations > Add custom integration",
    }

    def read(self, id_: str) -> Post | None:
        return next(iter(self._call("GET", "", filter=f"id:'{id_}'")), None)

    def find(self, mark: str) -> Post | None:
        return next(iter(self._call("GET", "", filter=f"tag:hash-{mark}")), None)

    def create(self, article: Article, mark: str) -> Post:
        # No reader sees a tag that starts with #.
        return self._write(
            "POST", "", {**_fields(article), "status": "draft", "tags": [{"name": f"#{mark}"}]}
        )

    def update(self, post: Post, article: Article) -> Post:
        fields = {**_fields(article), "updated_at": post.modified}
        return self._write("PUT", f"{post.id}/", fields, save_revision="true")

    def edit_url(self, post: Post) -> str:
        return f"{self.address}/ghost/#/editor/post/{post.id}"

    def _write(self, method: str, path: str, fields: dict[str, Any], **query: str) -> Post:
        # Without source=html, Ghost saves an empty post and reports success.
        if not (posts := self._call(method, path, {"posts": [fields]}, source="html", **query)):
            raise self._strange(200)
        return posts[0]

    def _call(self, method: str, path: str, body: object = None, **query: str) -> list[Post]:
        headers = {"Authorization": f"Ghost {self._token()}", "Accept-Version": "v6.0"}
        status, answer = self._send(
            method,
            f"/ghost/api/admin/posts/{path}",
            params={"formats": "html", **query},
            json=body,
            headers=headers,
        )
        try:
            if status < 300:
                return [
                    Post(post["id"], post["status"], post["updated_at"], post["title"], post["html"] or "")
                    for post in answer["posts"]
                ]
            said = " ".join(filter(None, map(answer["errors"][0].get, ("message", "context"))))
        except (LookupError, TypeError, AttributeError):
            raise self._strange(status) from None
        cure = {
            401: f"Copy the Admin API key into {self._names[1]} again, and check this machine's clock.",
            403: "Check that the site's plan allows custom integrations, and that the key is from one.",
            409: "Someone saved the post just now. Look at it, and publish again.",
        }.get(status, "Mend that, and publish again.")
        raise self._error(f"Ghost refused: {said[:300].rstrip('.')}. {cure}")

    def _token(self) -> str:
        if not (key := KEY.fullmatch(self._values[1])):
            raise InputError(
                f"{self._names[1]} is not an Admin API key, which is 24 characters, a colon and 64 more. "
                "Copy it from Settings > Integrations; the Content API key cannot write."
            )
        now = int(time.time())
        header = {"alg": "HS256", "typ": "JWT", "kid": key[1]}
        claims = {"iat": now, "exp": now + TOKEN_SECONDS, "aud": "/admin/"}
        signed = b".".join(_encoded(json.dumps(each).encode()) for each in (header, claims))
        return (signed + b"." + _encoded(hmac.digest(bytes.fromhex(key[2]), signed, "sha256"))).decode()


def _encoded(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def _fields(article: Article) -> dict[str, Any]:
    if len(article.title) > LONGEST_TITLE:
        raise InputError(
            f"Ghost takes a title of {LONGEST_TITLE} characters at most. Revise it to a shorter one."
        )
    return {
        "title": article.title,
        "meta_title": article.search_title[:LONGEST_TITLE] or None,
        "meta_description": article.description[:LONGEST_DESCRIPTION],
        # Ghost drops the ids that the citations link to, except in an HTML card.
        "html": SOURCE_LIST.sub(r"\1<!--kg-card-begin: html-->\2<!--kg-card-end: html-->", article.html),
    } | ({"slug": article.slug} if article.slug else {})
