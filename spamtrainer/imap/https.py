"""A small HTTPS request, with no way to fall back or be redirected to plain HTTP."""

from http.client import HTTPException
from urllib import request
from urllib.error import HTTPError

from spamtrainer.imap import tls

_LIMIT = 256 * 1024


def send(url: str, form: str | None = None, *, timeout: float) -> tuple[int, bytes]:
    """GET, or POST a form, and give the status and the body. Raises `OSError` if there is no answer."""
    opener = request.OpenerDirector()
    for handler in (
        request.ProxyHandler({key: value for key, value in request.getproxies().items() if key == "https"}),
        request.HTTPSHandler(context=tls.system()),
        request.UnknownHandler(),
        request.HTTPRedirectHandler(),
        request.HTTPErrorProcessor(),
        request.HTTPDefaultErrorHandler(),
    ):
        opener.add_handler(handler)
    opener.addheaders = [("User-Agent", "spamtrainer")]
    try:
        try:
            response = opener.open(url, form.encode() if form else None, timeout)
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read(_LIMIT)
    except (HTTPException, ValueError) as error:
        raise OSError(error) from error
