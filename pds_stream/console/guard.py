"""Who may ask what: hosts, origins, tokens and sizes."""

import ipaddress
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pds_stream.console.tokens import Tokens

MAX_BODY_BYTES = 16_000_000
_TOO_LARGE = f"The body is larger than the limit of {MAX_BODY_BYTES:,} bytes. Send it in parts."
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True, slots=True)
class Access:
    """`names` are host names other than loopback that a proxy forwards."""

    address: str
    tokens: Tokens
    names: Collection[str] = ()

    @property
    def needs_token(self) -> bool:
        return not is_loopback(self.address) or bool(self.names) or self.tokens.in_use()

    def answers_to(self, host: str) -> bool:
        """On loopback, a foreign name means that a web page has rebound its DNS to reach us."""
        open_to_any = not is_loopback(self.address) and not self.names
        return open_to_any or is_loopback(host) or host in self.names

    def team_of(self, request: Request) -> str | None:
        """The one team that the request may see, or None where it may see any."""
        if not self.needs_token:
            return None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (team := self.tokens.team_of(token.strip())):
            return team
        complaint = "This needs a team's token. `pds-stream token TEAM --data DIR` makes one."
        raise HTTPException(401, complaint, {"www-authenticate": "Bearer"})


class Guard:
    """Refuses a request on its headers alone, and hardens every response."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, hardened)

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            foreign = origin is not None and urlsplit(origin).netloc.lower() != host.lower()
        except ValueError:
            return 400, "The Host or Origin header is malformed."
        if not self._access.answers_to(name):
            return 403, "The Host header is not this console's. Behind a proxy, pass --allow-host."
        if foreign:
            return 403, "Requests from other sites are refused (Origin)."
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, _TOO_LARGE
        return None


async def read_body(request: Request) -> bytes:
    """A body that declared no length is cut off at the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
    return bytes(body)
