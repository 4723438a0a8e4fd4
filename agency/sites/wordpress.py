"""WordPress, through its REST API and an application password."""

import html
import re
from functools import cached_property
from pathlib import PurePath
from typing import Any, ClassVar

from agency.errors import AgencyError
from agency.sites.changes import ChangedPost, PostChange
from agency.sites.posts import Article, Post
from agency.sites.site import CannotUpload, Site
from agency.sites.stored_html import in_html

POSTS = "/wp/v2/posts"
GONE = ("rest_post_invalid_id", "rest_post_invalid_page_number")
SEARCH_TITLE, SEARCH_DESCRIPTION = "_yoast_wpseo_title", "_yoast_wpseo_metadesc"
"""Yoast SEO takes these from its release 27.7. Without it, WordPress drops them."""


class WordPress(Site):
    name = "WordPress"
    needs: ClassVar = {
        "WORDPRESS_URL": "the site's address",
        "WORDPRESS_USER": "a user name",
        "WORDPRESS_PASSWORD": "an application password, from Users > Profile",
    }

    def read(self, id_: str) -> Post | None:
        found = self._call("GET", f"{POSTS}/{id_}")
        return None if found is None or (post := self._post(found)).status == "trash" else post

    def find(self, mark: str) -> Post | None:
        posts = map(self._post, self._call("GET", POSTS, search=mark, status="any"))
        return next((post for post in posts if mark in post.html), None)

    def create(self, article: Article, mark: str) -> Post:
        fields = _fields(article)
        # Inside a block, since WordPress would give a comment by itself an empty paragraph.
        fields["content"] = fields["content"].replace("</", f"<!-- {mark} --></", 1)
        return self._post(self._call("POST", POSTS, {**fields, "status": "draft"}))

    def update(self, post: Post, article: Article) -> Post:
        return self._post(self._call("POST", f"{POSTS}/{post.id}", _fields(article)))

    def edit_url(self, post: Post) -> str:
        # WordPress itself may be in a folder under the site's address.
        core = str(self._index.get("url"))
        root = core if re.fullmatch(rf"{re.escape(self.address)}/[\w/-]+", core) else self.address
        return f"{root}/wp-admin/post.php?post={post.id}&action=edit"

    def upload(self, data: bytes, name: str, alt: str) -> str:
        file = {"file": (PurePath(name).name, data)}
        status, answer = self._request("POST", "/wp/v2/media", {}, files=file, data={"alt_text": alt})
        said = answer if isinstance(answer, dict) else {}
        if status < 300 and isinstance(said.get("source_url"), str):
            return str(said["source_url"])
        if status == 403 and said.get("code") == "rest_cannot_create":
            raise CannotUpload(
                f"The WordPress user in {self._names[1]} may not upload pictures. "
                "Give it the role Author or above, or add the pictures in the editor."
            )
        if str(said.get("code")).startswith("rest_upload"):
            why = str(said.get("message"))[:300]
            raise self._error(f"WordPress refused {name}: {why} Use a smaller PNG or JPEG.", CannotUpload)
        raise self._refusal(status, answer, "/wp/v2/media", {})

    def find_upload(self, name: str) -> str:
        found = self._call("GET", "/wp/v2/media", slug=PurePath(name).stem, context="view")
        return next((str(each["source_url"]) for each in found), "")

    def _listed(self, page: str, size: str) -> list[Post]:
        # With the context "edit", a Contributor would get only their own posts.
        found = self._call("GET", POSTS, context="view", orderby="id", order="asc", per_page=size, page=page)
        return [self._post(each, "rendered") for each in found or []]

    def change(self, id_: str, change: PostChange, *, force: bool = False) -> ChangedPost:
        post, route = self._existing(id_), f"{POSTS}/{id_}"
        fields = {"content": in_html(post.stored, change, _inert)}
        if change.title not in ("", post.title):
            fields["title"] = _as_text(change.title)
        if fields == {"content": post.stored}:
            return ChangedPost(self.edit_url(post), staged=False)
        if is_live := post.status != "draft":
            # An autosave holds these too, and restoring one without them would empty them.
            found = self._call("GET", route)
            self._save(
                f"{route}/autosaves", {n: found[n]["raw"] for n in ("title", "excerpt")} | fields, post
            )
        if force or not is_live:
            self._save(route, fields, post)
        return ChangedPost(self.edit_url(post), staged=is_live and not force)

    def _save(self, route: str, fields: dict[str, str], post: Post) -> None:
        if self._call("POST", route, fields)["content"]["raw"] != fields["content"]:
            raise AgencyError(
                "WordPress removed markup that this user may not save, such as an embed. Readers see no "
                f"change. Go back to the earlier revision, and use an Editor's login: {self.edit_url(post)}"
            )

    def _with_slug(self, slug: str) -> list[Post]:
        found = self._call("GET", POSTS, slug=slug, context="view", _fields="id")
        return [post for each in found if (post := self.read(str(each["id"])))]

    @cached_property
    def _index(self) -> dict[str, Any]:
        _, index = self._send("GET", "/", params={"rest_route": "/", "_fields": "url,authentication"})
        return index if isinstance(index, dict) else {}

    def _request(self, method: str, route: str, query: dict[str, str], **body: Any) -> tuple[int, Any]:
        # This form of the address works with every kind of permalink.
        params = {"rest_route": route, "context": "edit", **query}
        return self._send(method, "/", params=params, auth=tuple(self._values[1:]), **body)

    def _call(self, method: str, route: str, fields: dict[str, Any] | None = None, **query: str) -> Any:
        status, answer = self._request(method, route, query, json=fields)
        if status < 300:
            return answer
        if method == "GET" and isinstance(answer, dict) and answer.get("code") in GONE:
            return None
        raise self._refusal(status, answer, route, query)

    def _refusal(self, status: int, answer: Any, route: str, query: dict[str, str]) -> AgencyError:
        if not isinstance(answer, dict) or answer.get("code") in (None, "rest_no_route"):
            return self._strange(status)
        _, user, password = self._names
        if status == 401 and self._index.get("authentication") in ([], {}):
            cure = "Application passwords are off there. Use HTTPS, and allow them in any security plugin."
        elif status == 401 or ("status" in query and status == 400):
            cure = (
                f"Check {user} and {password}, which must be an application password (Users > Profile) of a "
                "Contributor or above. If both are right, ask the host to pass on the Authorization header."
            )
        elif status == 403 and route != POSTS:
            cure = (
                "The post is live or someone else's, and this user may not change it. Use an Editor's login."
            )
        elif status == 403:
            cure = f"Give the user in {user} the role Contributor or above."
        else:
            cure = "Mend that, and publish again."
        return self._error(f"WordPress refused: {str(answer.get('message'))[:300]} {cure}")

    def _post(self, found: Any, form: str = "raw") -> Post:
        try:
            # A site may turn excerpts off.
            content, meta = found["content"][form], found.get("meta") or {}
            descriptions = found.get("excerpt", {}).get(form, ""), meta.get(SEARCH_DESCRIPTION, "")
            return Post(
                id=str(int(found["id"])),
                url=found["link"],
                status=found["status"],
                modified=found["modified_gmt"],
                title=html.unescape(found["title"][form]),
                html=content,
                stored=content,
                description="\n".join(filter(None, dict.fromkeys(map(html.unescape, descriptions)))),
                search_title=meta.get(SEARCH_TITLE),
            )
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self._strange(200) from None


def _fields(article: Article) -> dict[str, Any]:
    """The title, the excerpt and the content are all HTML to WordPress."""
    meta = {SEARCH_DESCRIPTION: article.description}
    if article.search_title is not None:
        meta[SEARCH_TITLE] = article.search_title
    fields = {"title": _as_text(article.title), "excerpt": _as_text(article.description), "meta": meta}
    return fields | {"content": _inert(article.html)} | ({"slug": article.slug} if article.slug else {})


def _as_text(text: str) -> str:
    return _inert(html.escape(text, quote=False))


def _inert(markup: str) -> str:
    """WordPress runs [gallery] as a shortcode, and embeds a page whose address is alone on a line."""
    unbracketed = markup.replace("[", "&#91;").replace("]", "&#93;")
    return re.sub(r"(?im)((?:^|<p>)[ \t]*+https?:)//", r"\1&#47;/", unbracketed)
