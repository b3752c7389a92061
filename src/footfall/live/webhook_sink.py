"""The webhook sink."""

import json
import logging
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from threading import local

import httpx

from footfall.errors import FootfallError
from footfall.live.addresses import split_url
from footfall.live.sinks import RefusedError, RejectedError, Sink, UndeliveredError

ANSWER_S, MAX_WAIT_S, MAX_REDIRECTS = 10.0, 3600.0, 5
UNAVAILABLE = (401, 407, 408, 425, 429, 502, 503, 504)  # say nothing of the message
MISADDRESSED = (403, 404, 405, 410)  # more often a wrong address or token than a wrong message
_posting = local()
# httpx logs each address that it posts to, and a webhook's address is its password.
logging.getLogger("httpx").addFilter(lambda record: not hasattr(_posting, "client"))


class WebhookSink(Sink):
    """Posts each message to a web address."""

    kind = "webhook"

    def __init__(self, url: str, label: str) -> None:
        self.label, self.identity = label, url.strip()
        split_url(url, ("http", "https"), label)
        try:
            httpx.URL(self.identity)
        except httpx.InvalidURL:
            raise FootfallError(label, "its address cannot be understood", "Check it") from None

    def open(self, client_id: str) -> None:
        _posting.client = httpx.Client(timeout=ANSWER_S, headers={"Content-Type": "application/json"})

    def send(self, text: str) -> None:
        headers = {"Idempotency-Key": json.loads(text)["message_id"]}
        client = _posting.client
        try:
            answer = client.post(self.identity, content=text, headers=headers)
            for _ in range(MAX_REDIRECTS):
                onward = answer.next_request
                # Other redirects turn a POST into a GET, whose success would lose the message.
                if answer.status_code not in (307, 308) or onward is None:
                    break
                if (answer.url.scheme, onward.url.scheme) == ("https", "http"):
                    raise UndeliveredError("it redirects from https to http")
                answer = client.send(onward)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UndeliveredError(f"it cannot be reached ({type(error).__name__})") from None
        if not answer.is_success:
            raise _failure(answer)

    def close(self) -> None:
        _posting.client.close()


def _failure(answer: httpx.Response) -> UndeliveredError:
    status, wait_s = answer.status_code, _retry_after(answer.headers.get("Retry-After", ""))
    cause = f"it answered with status {status}"
    if status < 400:
        return UndeliveredError(f"{cause}, a redirect; give the address that it leads to", wait_s)
    if wait_s or status in UNAVAILABLE:
        return UndeliveredError(cause, wait_s)
    return RejectedError(cause) if status >= 500 or status in MISADDRESSED else RefusedError(cause)


def _retry_after(header: str) -> float:
    """Return the seconds to wait, which the header gives as a number or as a date."""
    with suppress(ValueError, OverflowError):
        seconds = int(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
        return min(max(seconds, 0.0), MAX_WAIT_S)
    return 0.0
