"""Post each message to a web address."""

import json
import logging
from threading import local

import httpx

from footfall.errors import FootfallError
from footfall.live.addresses import split_url
from footfall.live.couriers import UndeliveredError

ANSWER_S = 10.0
_posting = local()
# httpx logs each address that it posts to, and a webhook's address is its password.
logging.getLogger("httpx").addFilter(lambda record: not hasattr(_posting, "client"))


class Webhook:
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
        try:
            answer = _posting.client.post(self.identity, content=text, headers=headers)
        except httpx.HTTPError as error:
            raise UndeliveredError(f"it cannot be reached ({type(error).__name__})") from None
        if not answer.is_success:
            raise UndeliveredError(f"it answered with status {answer.status_code}")

    def close(self) -> None:
        _posting.client.close()
