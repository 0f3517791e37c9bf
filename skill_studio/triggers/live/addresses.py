"""What an endpoint's address says: its format, and how near it is."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from skill_studio.core.errors import UsageError

CHAT_PATH = "/chat/completions"


def checked(url: str) -> str:
    """The address, less any Messages path. No message quotes it, since it may hold a key."""
    malformed = UsageError("The endpoint must be an address such as https://api.anthropic.com.")
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or not is_whole or not url.isprintable():
        raise malformed
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError("The endpoint may hold no password or query. Give a key with --key-env.")
    path = parts.path.rstrip("/").removesuffix("/v1/messages").removesuffix("/v1")
    return f"{parts.scheme}://{parts.netloc}{path}"


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(url).hostname
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    return False


def is_local(url: str) -> bool:
    """Whether it is on this machine or, by the address alone, on a private network."""
    with suppress(ValueError):
        host = urlsplit(url).hostname or ""
        is_named_so = host in ("localhost", "host.docker.internal") or host.endswith(".local")
        return is_named_so or ipaddress.ip_address(host).is_private
    return False
