"""WordPress, through its REST API and an application password."""

import html
import re
from functools import cached_property
from typing import Any, ClassVar

from agency.sites.site import Article, Post, Site

POSTS = "/wp/v2/posts"
GONE = "rest_post_invalid_id"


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

    @cached_property
    def _index(self) -> dict[str, Any]:
        _, index = self._send("GET", "/", params={"rest_route": "/", "_fields": "url,authentication"})
        return index if isinstance(index, dict) else {}

    def _call(self, method: str, route: str, fields: dict[str, str] | None = None, **query: str) -> Any:
        passwords_are_off = self._index.get("authentication") in ([], {})
        # This form of the address works with every kind of permalink.
        params = {"rest_route": route, "context": "edit", **query}
        status, answer = self._send(method, "/", params=params, json=fields, auth=tuple(self._values[1:]))
        if status < 300:
            return answer
        if not isinstance(answer, dict) or answer.get("code") in (None, "rest_no_route"):
            raise self._strange(status)
        if answer["code"] == GONE and method == "GET":
            return None
        _, user, password = self._names
        if status == 401 and passwords_are_off:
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
        raise self._error(f"WordPress refused: {str(answer.get('message'))[:300]} {cure}")

    def _post(self, found: Any) -> Post:
        try:
            title, content = html.unescape(found["title"]["raw"]), found["content"]["raw"]
            return Post(str(int(found["id"])), found["status"], found["modified_gmt"], title, content)
        except (KeyError, TypeError, ValueError):
            raise self._strange(200) from None


def _fields(article: Article) -> dict[str, str]:
    """All three are HTML to WordPress."""
    title, excerpt = (html.escape(text, quote=False) for text in (article.title, article.description))
    fields = {"title": _inert(title), "excerpt": _inert(excerpt), "content": _inert(article.html)}
    return fields | ({"slug": article.slug} if article.slug else {})


def _inert(markup: str) -> str:
    """WordPress runs [gallery] as a shortcode, and embeds a page whose address is alone on a line."""
    unbracketed = markup.replace("[", "&#91;").replace("]", "&#93;")
    return re.sub(r"(?im)((?:^|<p>)[ \t]*+https?:)//", r"\1&#47;/", unbracketed)
