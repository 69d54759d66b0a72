"""What a reader would see of an HTML part, and what it hides from them."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_LINKS = 250
"""How many links of a part are read, and how many images."""
_MAX_SUSPECTS = 250
_MAX_ANCESTORS = 50

_BLOCK = re.compile(r"<(?=/?(?:br|p|div|t[rdh]|li|h[1-6r]|table|blockquote|center|option)\b)", re.IGNORECASE)
_ZERO = r":(?:0+\.?0*|\.0+)[a-z%]*(?:[;!]|$)"
_GONE = re.compile(
    rf"(?:^|;)(?:display:none|visibility:hidden|(?:opacity|max-height){_ZERO}|(?:left|top|text-indent):-\d{{4}})"
)
_TINY = re.compile(rf"(?:^|;)font-size(?:{_ZERO}|:[012](?:\.\d+)?p[xt])")
_WHITE = r"(?:white\b|transparent|#?f{3}\b|#?(?:f[a-f]){3}|rgb\(25\d,25\d,25\d\))"
_WHITE_TEXT = re.compile(rf"(?:^|;)color:{_WHITE}")
_BACKGROUND = re.compile(rf"(?:background[\w-]*|bgcolor):(?!{_WHITE})")
_SIMPLE_SELECTOR = re.compile(r"[a-z]*[.#][a-z_][\w-]*", re.IGNORECASE | re.ASCII)
_CONDITIONAL_RULES = re.compile(r"@media[^{}@]*\{(?:[^{}]*\{[^{}]*\})*")


class Link(NamedTuple):
    target: str
    text: str = ""


class Page(NamedTuple):
    text: str
    hidden: str
    links: list[Link]
    images: list[str]


class _Trick(Enum):
    GONE = auto()
    TINY = auto()
    WHITE = auto()


def read_html(html: str) -> Page:
    # Only block tags part words: "V<b>ia</b>gra" stays whole.
    tree = LexborHTMLParser(_BLOCK.sub("\n<", html))
    sheet = "".join(style.text() for style in tree.tags("style"))
    tree.strip_tags(["script", "style", "title", "template"])
    body = tree.body
    if body is None:
        return Page("", "", [], [])
    hidden = _remove_hidden(body, sheet)
    links = body.css("a[href]")[:MAX_LINKS]
    return Page(
        text="\n".join(map(" ".join, filter(None, map(str.split, body.text().split("\n"))))),
        hidden=" ".join(hidden.split()),
        links=[Link((a.attrs.get("href") or "").strip(), " ".join(a.text().split())) for a in links],
        images=[image.attrs.get("src") or "" for image in body.css("img[src]")[:MAX_LINKS]],
    )


def _remove_hidden(body: LexborNode, sheet: str) -> str:
    """Take out the text that cannot be seen, and return it."""
    suspects = [(node, trick) for node in body.css("[style], [color]") if (trick := _trick(_style(node)))]
    suspects += [(node, _Trick.GONE) for node in body.css("[hidden]")]
    for selector, trick in _hiding_rules(sheet):
        suspects += [(node, trick) for node in body.css(selector)]
    hidden = []
    for node, trick in suspects[:_MAX_SUSPECTS]:
        # A body that starts hidden is a way to avoid flicker, and clients ignore it.
        if node.tag != "body" and (text := node.text()).strip() and _works(trick, node, sheet):
            hidden.append(text)
            for child in list(node.iter(include_text=True)):
                child.decompose()
    return " ".join(hidden)


def _style(node: LexborNode) -> str:
    attributes = node.attrs
    return attributes.get("style") or f"color:{attributes.get('color')}"


@lru_cache(1024)
def _trick(style: str) -> _Trick | None:
    style = "".join(style.lower().split())
    tests = (_GONE, _Trick.GONE), (_TINY, _Trick.TINY), (_WHITE_TEXT, _Trick.WHITE)
    return next((trick for pattern, trick in tests if pattern.search(style)), None)


def _hiding_rules(sheet: str) -> list[tuple[str, _Trick]]:
    rules = (rule.rpartition("{") for rule in _CONDITIONAL_RULES.sub("", sheet).split("}"))
    return [
        (selector.strip(), trick)
        for selectors, _, style in rules
        if (trick := _trick(style))
        for selector in selectors.split(",")
        if _SIMPLE_SELECTOR.fullmatch(selector.strip())
    ][:20]


def _works(trick: _Trick, node: LexborNode, sheet: str) -> bool:
    """Layouts set a size of zero that their contents undo, and buttons are white on a colour."""
    if trick is _Trick.GONE:
        return True
    inside = (node.inner_html or "").lower()
    if trick is _Trick.TINY:
        return "size" not in inside and "class" not in inside
    if "color" in inside or _BACKGROUND.search("".join(sheet.lower().split())):
        return False
    ancestor: LexborNode | None = node
    for _ in range(_MAX_ANCESTORS):
        if ancestor is None or not ancestor.is_element_node:
            break
        described = ";".join(f"{name}:{value}" for name, value in ancestor.attributes.items())
        if _BACKGROUND.search("".join(described.lower().split())):
            return False
        ancestor = ancestor.parent
    return True
