"""One byte for each character, so that disguised text reads as plain text and numpy can cut it into tokens."""

import unicodedata
from functools import cache

INVISIBLE = 0
SPACE = ord(" ")
OTHER_LETTERS = 0x80
"""The first of 64 codes that the letters of other alphabets share."""
SYMBOLS = 0xC0
"""The first of 64 codes for characters that are each a token, as those of Chinese are."""

LOOK_ALIKES = dict(
    zip(
        "авсԁенһіјкморԛѕтԝху" "αβεηικμνορτυχζ" "ᴀʙᴄᴅᴇɢɡʜɪıᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ",
        "abcdehhijkmopqstwxy" "abehikmvoptuxz" "abcdegghiijklmnoprstuvwyz",
        strict=True,
    )
)  # fmt: skip
_FILLERS = "\u115f\u1160\u2800\u3164\uffa0"
_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "HALFWIDTH")

ASCII = bytes(
    SPACE if code <= SPACE or code >= 0x7F else ord("0") if chr(code).isdigit() else code
    for code in range(256)
)
"""All digits are alike, so that no date, time or serial number is evidence."""
IN_WORD = bytes(
    bytes([code]).isalnum() or code == ord("_") or OTHER_LETTERS <= code < SYMBOLS for code in range(256)
)
ASCII_WORDS = bytes(code if IN_WORD[code] else SPACE for code in ASCII)


@cache
def letter(code: int) -> int:
    """The byte for a character beyond ASCII."""
    character = chr(code)
    category = unicodedata.category(character)
    if category in ("Cf", "Mn", "Me") or character in _FILLERS:
        return INVISIBLE
    if character.isspace():
        return SPACE
    if category == "Nd":
        return ord("0")
    if unicodedata.east_asian_width(character) == "W" or unicodedata.name(character, "").startswith(
        _UNSPACED_SCRIPTS
    ):
        return SYMBOLS + code % 64
    bare = unicodedata.normalize("NFKD", character)[0]
    small = bare.lower()[0]
    if small in LOOK_ALIKES:
        bare = LOOK_ALIKES[small] if bare == small else LOOK_ALIKES[small].upper()
    if bare.isascii():
        return ASCII[ord(bare)]
    return OTHER_LETTERS + ord(small) % 64 if category[0] in "LM" else SYMBOLS + code % 64
