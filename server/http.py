"""Stateless Streamable HTTP, with Host and Origin checks on every bind and a bearer token off loopback."""

import hmac
import os
import socket
from pathlib import Path

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tagwright.decoding.threads import usable_cores
from tagwright.errors import TagwrightError
from tagwright.network import is_loopback
from tagwright.server.app import TagwrightServer, prepare_process
from tagwright.tools import Workspace
from tagwright.tools.masking import MaskingGate

TOKEN_VARIABLE = "TAGWRIGHT_TOKEN"
# The longest text, with every character written as a \u escape, and room to spare.
MOST_REQUEST_BYTES = 16 * 2**20
_SETTINGS_VARIABLE = "TAGWRIGHT_WORKER_SETTINGS"
_LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"]


class HttpSettings(BaseModel):
    host: str
    port: int
    workers: int
    allowed_hosts: list[str]
    roots: list[str]
    models: list[str]
    default_models: list[str] = []
    tools: list[str] = []
    result_bytes: int
    call_seconds: float | None = None
    cache: bool = True
    mask: bool = False
    mapping: Path | None = None

    def security(self) -> TransportSecuritySettings:
        names = [*_LOOPBACK_NAMES, f"[{self.host}]" if ":" in self.host else self.host, *self.allowed_hosts]
        names += [] if is_loopback(self.host) else [socket.gethostname()]
        hosts = [name + port for name in names for port in ("", ":*")]
        origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
        return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)


class _Gate:
    """Answers the health route, and lets nothing else through without the token, if one is set."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            scheme, _, offered = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
            if scope["path"] == "/health":
                app = JSONResponse({"status": "ok"})
            elif self._token and not (
                scheme.lower() == b"bearer" and hmac.compare_digest(offered.strip(), self._token)
            ):
                app = JSONResponse(
                    {"error": "Send the server's token as: Authorization: Bearer TOKEN"},
                    401,
                    {"WWW-Authenticate": "Bearer"},
                )
        await app(scope, receive, send)


def _token() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def worker_app() -> ASGIApp:
    """Each worker is a process of its own, and finds its settings in the environment."""
    settings = HttpSettings.model_validate_json(os.environ[_SETTINGS_VARIABLE])
    prepare_process(log_calls=True)
    workspace = Workspace(
        settings.roots,
        settings.models,
        settings.result_bytes,
        default_models=settings.default_models,
        tools=settings.tools,
        call_seconds=settings.call_seconds,
        cache=settings.cache,
        jobs=max(1, usable_cores() // settings.workers),
    )
    if settings.mask:
        MaskingGate(workspace, mapping=settings.mapping)
    app = TagwrightServer(workspace).streamable_http_app(
        stateless_http=True,
        max_request_body_size=MOST_REQUEST_BYTES,
        transport_security=settings.security(),
        host=settings.host,
    )
    return _Gate(app, _token())


def serve_http(settings: HttpSettings) -> None:
    if not is_loopback(settings.host) and not _token():
        raise TagwrightError(
            f"{settings.host} is not a loopback address, so others could call the server. "
            f"Set {TOKEN_VARIABLE} to a secret for clients to send as a bearer token, or leave out --host."
        )
    try:
        socket.create_server(
            (settings.host, settings.port), family=socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        ).close()
    except OSError as error:
        raise TagwrightError(
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}. Choose another --port or --host."
        ) from None
    os.environ[_SETTINGS_VARIABLE] = settings.model_dump_json()
    prepare_process(log_calls=True)
    # No access log: a client may put its token or its text in the URL.
    uvicorn.run(
        f"{__name__}:{worker_app.__name__}",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        log_config=None,
        access_log=False,
        ws="none",
        timeout_keep_alive=75,  # longer than a load balancer's usual 60 s, so that it closes first
        timeout_graceful_shutdown=10,
        timeout_worker_healthcheck=60,
    )
