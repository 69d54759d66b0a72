"""Login codes, password resets, receipts, tickets and bounces.

They come from strangers, read like phishing and are costly to lose, and few people have trained on them.
So they need more evidence than other mail to be called spam. This never makes a message ham.
"""

import re

_SUBJECT = re.compile(
    r"\b(?:(?:pass)?code\b|password|passwort|mot de passe|contraseña|senha|wachtwoord|código|otp\b|2fa\b"
    r"|verif(?:y|ication)|(?:sign|log)[- ]?in\b|one[- ]time|magic link|код"
    r"|(?:confirm|activate) your (?:e-?mail|account|subscription)|you(?: have|'ve)? (?:sent|paid) \S?\d"
    r"|receipt|invoice|rechnung|quittung|bestellung|facture|factura|recibo|votre commande"
    r"|(?:your|for your) (?:\S+ )?(?:order|purchase|payment|booking|reservation|statement|tickets?)\b"
    r"|(?:order|payment|booking|purchase) (?:#|\d|no\b|number|confirm|received|shipped)"
    r"|undeliver|unzustellbar|returned mail|failure notice|delivery (?:status|fail|has fail|delay))"
    r"|验证码|驗證碼|コード|パスワード|인증"
)
_TEXT = re.compile(
    r"(?:verification|security|login|sign-in|one-time|confirmation|access) (?:pass)?code|code is:? \d"
    r"|reset (?:your|the) password|password reset"
)
_BOUNCER = re.compile(r"mailer-daemon|postmaster@")


def is_routine(sender: str, subject: str, text: str) -> bool:
    opening = text[:400].lower()
    return bool(
        _SUBJECT.search(subject.lower())
        or _BOUNCER.search(sender.lower())
        or (("code" in opening or "password" in opening) and _TEXT.search(opening))
    )
