"""What a reader would see of an HTML part, and what it hides from them."""

import re
from collections import defaultdict
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_LINKS = 250
"""How many links of a part are read, and how many images."""
_MAX_SUSPECTS = 250
_MAX_ANCESTORS = 50

_BLOCK = re.compile(
    r"<(?=/?(?:br|p|div|t[rdh]|li|h[1-6r]|table|blockquote|center|option)\b)", re.IGNORECASE | re.ASCII
)
_NEVER_SHOWN = ("script", "style", "title", "template")
_OF_INTEREST = (
    f":is({', '.join(_NEVER_SHOWN)}, a, img, pre, [style], [hidden], [color*=f i], [color=white i])"
)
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
    # Only block tags part words, so "V<b>ia</b>gra" stays whole. A form feed is white space that marks them.
    tree = LexborHTMLParser(_BLOCK.sub("\f<", html))
    found: defaultdict[str | None, list[LexborNode]] = defaultdict(list)
    suspects = []
    for node in tree.css(_OF_INTEREST):  # in one walk of the tree, since each is slow
        found[node.tag].append(node)
        if trick := _node_trick(node.attributes):
            suspects.append((node, trick))
    sheet = "".join(style.text() for style in found["style"])
    for tag in _NEVER_SHOWN:
        for node in found[tag]:
            node.decompose()
    if tree.body is None:
        return Page("", "", [], [])
    for selector, trick in _hiding_rules(sheet) if sheet else ():
        suspects += [(node, trick) for node in tree.body.css(selector)]
    hidden = _remove_hidden(suspects[:_MAX_SUSPECTS], sheet)
    text = tree.body.text()
    lines = (text.replace("\n", "\f") if found["pre"] else text).split("\f")
    return Page(
        text="\n".join(map(" ".join, filter(None, map(str.split, lines)))),
        hidden=" ".join(hidden.split()),
        links=[Link(href, " ".join(a.text().split())) for a, href in _with_target(found["a"], "href")],
        images=[source for _, source in _with_target(found["img"], "src")],
    )


def _with_target(nodes: list[LexborNode], attribute: str) -> list[tuple[LexborNode, str]]:
    """Those that were not taken out as hidden."""
    kept = (node for node in nodes if node.parent)
    return [(node, target.strip()) for node in kept if (target := node.attrs.get(attribute))][:MAX_LINKS]


def _remove_hidden(suspects: list[tuple[LexborNode, _Trick]], sheet: str) -> str:
    """Take out the text that cannot be seen, and return it."""
    hidden = []
    for node, trick in suspects:
        # A page that starts hidden is a way to avoid flicker, and clients ignore it.
        if node.tag not in ("html", "body") and (text := node.text()).strip() and _works(trick, node, sheet):
            hidden.append(text)
            for child in list(node.iter(include_text=True)):
                child.decompose()
    return " ".join(hidden)


def _node_trick(attributes: dict[str, str | None]) -> _Trick | None:
    if "hidden" in attributes:
        return _Trick.GONE
    if "color" in attributes:
        return _trick(f"color:{attributes['color']};{attributes.get('style')}")
    return _trick(style) if (style := attributes.get("style")) else None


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
