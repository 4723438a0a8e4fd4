"""Ghost, through its Admin API and a custom integration's key."""

import base64
import hmac
import json
import mimetypes
import re
import time
from datetime import date, timedelta
from pathlib import PurePath
from typing import Any, ClassVar

from agency.errors import AgencyError, InputError
from agency.sites.changes import ChangedPost, PostChange
from agency.sites.lexical import in_lexical
from agency.sites.posts import Article, Post
from agency.sites.site import CannotUpload, Site

KEY = re.compile(r"([0-9a-f]{24}):([0-9a-f]{64})")
TOKEN_SECONDS = 240
LONGEST_TITLE, LONGEST_DESCRIPTION = 255, 300
SOURCE_LIST = re.compile(r'(?s)<section id="sources">\n(<h2>.*?</h2>)?(.*)</section>')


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
        # No reader sees a tag that starts with #. Without source=html, Ghost saves an empty post.
        return self._write(
            "POST", "", {**_fields(article), "status": "draft", "tags": [{"name": f"#{mark}"}]}, source="html"
        )

    def update(self, post: Post, article: Article) -> Post:
        fields = {**_fields(article), "updated_at": post.modified}
        return self._write("PUT", f"{post.id}/", fields, source="html", save_revision="true")

    def edit_url(self, post: Post) -> str:
        return f"{self.address}/ghost/#/editor/post/{post.id}"

    def upload(self, data: bytes, name: str, alt: str) -> str:
        """Ghost keeps alt text in the post, and none with the file."""
        file = {"file": (PurePath(name).name, data, mimetypes.guess_type(name)[0])}
        answer = self._request("POST", "images/upload/", files=file, data={"purpose": "image"})
        try:
            return str(answer["images"][0]["url"])
        except (LookupError, TypeError):
            raise self._strange(200) from None

    def find_upload(self, name: str) -> str:
        """Ghost lists no uploads, but its own storage files them by month."""
        first = date.today().replace(day=1)
        paths = (f"/content/images/{day:%Y/%m}/{name}" for day in (first, first - timedelta(days=1)))
        return next((self.address + path for path in paths if self._reply("HEAD", path).is_success), "")

    def _listed(self, page: str, size: str) -> list[Post]:
        return self._call("GET", "", filter="status:published", order="id asc", limit=size, page=page)

    def change(self, id_: str, change: PostChange, *, force: bool = False) -> ChangedPost:
        post = self._existing(id_)
        if not post.stored:
            raise AgencyError(
                f"The post is in Ghost's old format. Save it once in the editor: {self.edit_url(post)}"
            )
        lexical, title = in_lexical(post.stored, change), _checked_title(change.title) or post.title
        if (lexical, title) == (post.stored, post.title):
            return ChangedPost(self.edit_url(post), staged=False)
        fields: dict[str, Any] = {"lexical": lexical} | ({"title": title} if change.title else {})
        if staged := post.status != "draft" and not force:
            # Ghost cannot stage a change, so it goes into a draft copy. A repeat finds that by its tag.
            mark = f"agency-change-{post.id}"
            for copy in self._call("GET", "", filter=f"tag:hash-{mark}"):
                if (copy.status, copy.stored) == ("draft", lexical) and change.title in ("", copy.title):
                    return ChangedPost(self.edit_url(copy), staged=True)
            answer = self._request("POST", f"posts/{post.id}/copy/", params={"include": "tags"})
            [post] = self._posts(answer)
            tags = [{"name": tag["name"]} for tag in answer["posts"][0].get("tags", ())]
            fields["tags"] = [*tags, {"name": f"#{mark}"}]
        self._write("PUT", f"{post.id}/", {**fields, "updated_at": post.modified}, save_revision="true")
        return ChangedPost(self.edit_url(post), staged)

    def _with_slug(self, slug: str) -> list[Post]:
        is_plain = slug.replace("-", "").isalnum()
        return self._call("GET", "", filter=f"slug:'{slug}'") if is_plain else []

    def _write(self, method: str, path: str, fields: dict[str, Any], **query: str) -> Post:
        if not (posts := self._call(method, path, {"posts": [fields]}, **query)):
            raise self._strange(200)
        return posts[0]

    def _call(self, method: str, path: str, body: object = None, **query: str) -> list[Post]:
        params = {"formats": "html,lexical", **query}
        return self._posts(self._request(method, f"posts/{path}", params=params, json=body))

    def _posts(self, answer: Any) -> list[Post]:
        try:
            return [
                Post(
                    id=post["id"],
                    url=post["url"],
                    status=post["status"],
                    modified=post["updated_at"],
                    title=post["title"],
                    html=post.get("html") or "",
                    stored=post.get("lexical") or "",
                    description=post.get("meta_description") or "",
                    search_title=post.get("meta_title") or "",
                )
                for post in answer["posts"]
            ]
        except (LookupError, TypeError):
            raise self._strange(200) from None

    def _request(self, method: str, path: str, **request: Any) -> Any:
        headers = {"Authorization": f"Ghost {self._token()}", "Accept-Version": "v6.0"}
        status, answer = self._send(method, f"/ghost/api/admin/{path}", headers=headers, **request)
        if status < 300:
            return answer
        try:
            said = " ".join(filter(None, map(answer["errors"][0].get, ("message", "context"))))[:300]
        except (LookupError, TypeError, AttributeError):
            raise self._strange(status) from None
        if "files" in request and status in (403, 415, 422):
            cure = "Use a PNG, JPEG, WEBP, GIF or SVG file that the site's plan allows."
            raise self._error(f"Ghost refused the picture: {said.rstrip('.')}. {cure}", CannotUpload)
        cure = {
            401: f"Copy the Admin API key into {self._names[1]} again, and check this machine's clock.",
            403: "Check that the site's plan allows custom integrations, and that the key is from one.",
            409: "Someone saved the post just now. Look at it, and publish again.",
        }.get(status, "Mend that, and publish again.")
        raise self._error(f"Ghost refused: {said.rstrip('.')}. {cure}")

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


def _checked_title(title: str) -> str:
    if len(title) > LONGEST_TITLE:
        raise InputError(
            f"Ghost takes a title of {LONGEST_TITLE} characters at most. Revise it to a shorter one."
        )
    return title


def _fields(article: Article) -> dict[str, Any]:
    search = (
        {} if article.search_title is None else {"meta_title": article.search_title[:LONGEST_TITLE] or None}
    )
    return {
        "title": _checked_title(article.title),
        **search,
        "meta_description": article.description[:LONGEST_DESCRIPTION],
        # Ghost drops the ids that the citations link to, except in an HTML card.
        "html": SOURCE_LIST.sub(r"\1<!--kg-card-begin: html-->\2<!--kg-card-end: html-->", article.html),
    } | ({"slug": article.slug} if article.slug else {})
