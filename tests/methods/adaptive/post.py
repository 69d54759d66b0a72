"""Mail of today, written for these tests. Every name and address is made up."""

from email.message import EmailMessage
from zlib import crc32


def letter(sender, subject, text=None, html=None, **fields):
    """As a provider delivers it."""
    domain = sender.rpartition("@")[2].rstrip(">")
    mail = EmailMessage()
    mail["Return-Path"] = f"<bounces@{domain}>"
    mail["Received"] = (
        f"from out.{domain} (out.{domain} [203.0.113.9]) by mx.home.example with ESMTPS; 4 Jan 2027 09:00:00 +0000"
    )
    mail["From"], mail["To"], mail["Subject"] = sender, "robin@home.example", subject
    mail["Date"] = "Mon, 4 Jan 2027 09:00:00 +0000"
    mail["Message-ID"] = f"<{crc32(f'{subject}{text}{html}'.encode()):x}@{domain}>"
    for name, value in fields.items():
        mail[name.replace("_", "-")] = value
    mail.set_content(text or html, "plain" if text else "html")
    if text and html:
        mail.add_alternative(html, "html")
        mail.set_boundary("next-part")
    return mail.as_bytes()


def page(text, link, label):
    paragraphs = "".join(f'<p style="font-size:15px">{line}</p>' for line in text.split("\n"))
    button = f'<a href="{link}" style="background:#25a;color:#fff">{label}</a>'
    return f"<html><body><table><tr><td>{paragraphs}{button}</td></tr></table></body></html>"


_ROUTINE = [
    (
        "Fernway <no-reply@fernway.example>",
        "482913 is your Fernway code",
        "Your verification code is 482913.\nIt expires in 10 minutes. Do not share it with anyone.\n"
        "If you did not ask for this code, you can ignore this email.",
        "Get help",
    ),
    (
        "Quillbank Security <security@quillbank.example>",
        "Confirm your sign-in",
        "Dear customer,\nUse this one-time passcode to finish signing in to your account: 771 204\n"
        "We will never call you to ask for it. If this was not you, please contact us immediately.",
        "Visit the security centre",
    ),
    (
        "Tidepool <accounts@tidepool.example>",
        "Reset your password",
        "Hello Robin,\nWe received a request to reset the password for your account. Click the link below to "
        "choose a new one. The link is valid for 24 hours.\nIf you did not make this request, no action is needed.",
        "Reset password",
    ),
    (
        "Marlow Books <orders@marlowbooks.example>",
        "Your receipt for order #20417",
        "Thank you for your order!\n1 x A Field Guide to Mosses $24.00\nShipping $4.50\nTotal $28.50\n"
        "Paid with the credit card ending in 4417. We will email you when your order ships.\n"
        "Copyright 2027 Marlow Books. All rights reserved.",
        "View your order",
    ),
    (
        "Lumen Hosting <billing@lumenhost.example>",
        "Payment received: invoice 88231",
        "Hi Robin,\nWe have received your payment of $12.00 for your monthly plan. Your subscription renews on "
        "February 4.\nQuestions? Reply to this email and our support team will be happy to help.",
        "Download your invoice",
    ),
    (
        "Nimbus <team@nimbus.example>",
        "Welcome to Nimbus! Activate your account",
        "Thanks for signing up. Please click here to activate your free account.",
        "Activate",
    ),
    (
        "Payly <service@payly.example>",
        "You sent $42.00 to Kim",
        "You sent a payment of $42.00 USD. It may take a few moments to appear in your account.",
        "See the details",
    ),
    (
        "Globe Box Office <tickets@globe.example>",
        "Your tickets for Hamlet",
        "Thank you for your purchase. Your tickets are below. Order total $90.",
        "Show my tickets",
    ),
    (
        "Lotus <id@lotus.example>",
        "您的验证码",
        "您的验证码是 123456。请在10分钟内使用。",
        "帮助",
    ),
]


def routine_mail():
    """Login codes, password resets, receipts and bounces, as plain text, as HTML and as both."""
    for sender, subject, text, label in _ROUTINE:
        link = f"https://www.{sender.rpartition('@')[2][:-1]}/account?token=k3Jd82hQ"
        plain, html = f"{text}\n{label}: {link}\n", page(text, link, label)
        yield from (letter(sender, subject, *forms) for forms in ((plain, None), (None, html), (plain, html)))
    yield letter(
        "Mail Delivery System <MAILER-DAEMON@relay.farside.example>",
        "Undelivered Mail Returned to Sender",
        "Your message could not be delivered to one or more recipients.\n\n"
        "<kim@farside.example>: host mx.farside.example said: 550 5.1.1 no such user\n",
        Auto_Submitted="auto-replied",
    )
    yield letter(
        "postmaster@corp.example",
        "Undeliverable: Notes from Tuesday",
        "Delivery has failed to these recipients or groups:\nlee@corp.example\n"
        "The recipient's mailbox is full and can't accept messages now. Please try again later.\n",
    )


def notice(number, sender="alerts@quillbank.example", site="www.quillbank.example"):
    text = (
        f"Dear Robin,\nYour statement number {number} for the account ending in 4417 is ready. Sign in to online "
        "banking to read it, check your balance and review recent payments.\nWe will never ask for your full "
        "password. Quillbank is a member of the deposit guarantee scheme."
    )
    return letter(
        f"Quillbank <{sender}>",
        "Your statement is ready",
        html=page(text, f"https://{site}/login", "Sign in"),
    )


_SHOP_FOOTER = (
    "\nMarlow Books, 12 Harbour Lane. You get this email because you have an account with us. Manage your "
    "preferences, read our privacy notice or contact the help desk. Copyright Marlow Books."
)
_TITLES = (
    "Mosses Lighthouses Sourdough Knots Owls Glaciers Typefaces Beekeeping Canals Ferns Comets Looms".split()
)


def _from_shop(subject, text):
    html = page(text + _SHOP_FOOTER, "https://www.marlowbooks.example/", "Visit the shop")
    return letter("Marlow Books <hello@marlowbooks.example>", subject, html=html)


def receipt(number):
    text = f"Thank you for your order.\n1 x A Guide to {_TITLES[number % 12]} ${10 + number}.00\nIt ships tomorrow."
    return _from_shop(f"Your receipt for order {20400 + number}", text)


def advert(when="this weekend"):
    text = f"Our winter sale is on {when} only! Save up to 70% on thousands of bestsellers. Hurry, stock is limited."
    return _from_shop("Huge savings inside", text)


_TOPICS = (
    "pruning compost seedlings slugs greenhouses frost mulch grafting watering bulbs hedges tomatoes".split()
)


def list_post(number, text=None):
    topic, other = _TOPICS[number % 12], _TOPICS[number * 5 % 11]
    body = text or f"I tried your advice on {topic} last week and it went well. Has anyone notes on {other}?"
    footer = (
        "\n--\nThe allotment list, for plot holders and their friends. To leave the list, change your options or "
        "read the archives, visit https://lists.allotment.example/listinfo/talk\n"
    )
    return letter(
        f"{other}{number}@members.example",
        f"[talk] {'A word to members' if text else topic}",
        body + footer,
        List_Id="<talk.allotment.example>",
        Precedence="list",
    )
