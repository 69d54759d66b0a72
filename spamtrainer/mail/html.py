"""What a reader would see of an HTML part, and what it hides from them."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

_BLOCK = re.compile(r"<(?=/?(?:br|p|div|t[rdh]|li|h[1-6r]|table|blockquote|center|option)\b)", re.IGNORECASE)
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])(?:opacity|max-height)\s*:\s*0(?![.\d])",
    re.IGNORECASE,
)


class Link(NamedTuple):
    target: str
    text: str = ""


class Page(NamedTuple):
    text: str
    hidden: str
    links: list[Link]
    images: list[str]


def read_html(html: str) -> Page:
    # Only block tags part words: "V<b>ia</b>gra" stays whole.
    tree = LexborHTMLParser(_BLOCK.sub("\n<", html))
    tree.strip_tags(["script", "style", "title", "template"])
    hidden = []
    for node in reversed(tree.css("body [style], body [hidden]")):  # children before their parents
        attributes = node.attributes
        if "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or ""):
            hidden.append(node.text())
            node.decompose()
    return Page(
        text=_tidy(tree.body.text()) if tree.body else "",
        hidden=" ".join(" ".join(reversed(hidden)).split()),
        links=[
            Link((a.attrs.get("href") or "").strip(), " ".join(a.text().split())) for a in tree.css("a[href]")
        ],
        images=[image.attrs.get("src") or "" for image in tree.css("img[src]")],
    )


def _tidy(text: str) -> str:
    return "\n".join(" ".join(words) for line in text.split("\n") if (words := line.split()))
