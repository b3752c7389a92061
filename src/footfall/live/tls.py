"""Check a camera's certificate before its password is sent."""

import re
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import certifi

from footfall.errors import FootfallError

PORTS = {"https": 443, "rtsps": 322, "rtmps": 443}
HANDSHAKE_S = 10.0
UNCHECKED_OPTIONS = {"tls_verify": "0"}  # with which FFmpeg accepts any certificate
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


@dataclass(frozen=True)
class TrustStore:
    """The certificates that a camera's own must be, or be signed by."""

    file: str
    named: frozenset[bytes] = frozenset()  # those that the user named, as DER

    def context(self, check_hostname: bool = True) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.file)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.check_hostname = check_hostname
        return context

    def verify(self, url: str) -> str | None:
        """Shake hands with the server, and raise ssl.SSLCertVerificationError if it is not to be trusted.

        FFmpeg checks again, but cannot say why it fails. If the user named the server's very certificate, the name
        in that is returned, to be expected in place of the host's: a camera's own seldom holds its address.
        """
        if self.named:
            der, fields = self._handshake(url, check_hostname=False)
            if der in self.named:
                names = [name for kind, name in fields.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
                names += [name for part in fields["subject"] for kind, name in part if kind == "commonName"]
                return next((name.replace("*", "any") for name in names), None)
        self._handshake(url, check_hostname=True)
        return None

    def ffmpeg_options(self, name: str | None) -> dict[str, str]:
        """Return the options with which FFmpeg checks a certificate. `name` is what `verify` returned."""
        return {"tls_verify": "1", "ca_file": self.file} | ({"verifyhost": name} if name else {})

    def _handshake(self, url: str, check_hostname: bool) -> tuple[bytes | None, Any]:
        parts = urlsplit(url)
        with (
            socket.create_connection((parts.hostname, parts.port or PORTS[parts.scheme]), HANDSHAKE_S) as plain,
            self.context(check_hostname).wrap_socket(plain, server_hostname=parts.hostname) as secure,
        ):
            return secure.getpeercert(binary_form=True), secure.getpeercert()


def unchecked_context() -> ssl.SSLContext:
    """Return a context that accepts any certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def load_trust_store(certificate: Path | None) -> TrustStore:
    """Return the certificates of a PEM file, or without one the usual authorities."""
    if certificate is None:
        return TrustStore(ssl.get_default_verify_paths().cafile or certifi.where())
    try:
        named = frozenset(map(ssl.PEM_cert_to_DER_cert, _PEM.findall(certificate.read_text("latin-1"))))
        (trust := TrustStore(str(certificate.resolve()), named)).context()
    except ssl.SSLError, ValueError:
        fix = "Give a PEM file, which begins with -----BEGIN CERTIFICATE-----"
        raise FootfallError(certificate, "it holds no certificate that can be read", fix) from None
    except OSError as error:
        raise FootfallError(certificate, f"it cannot be opened ({error.strerror})", "Check the path") from None
    return trust
