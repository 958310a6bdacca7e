"""Listens for the drill-down's requests, on a thread of its own."""

import asyncio
import errno
import ipaddress
import socket
import sys
import threading
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

import uvicorn
from starlette.applications import Starlette

from sampler.config import Config
from sampler.config.web import Web
from sampler.errors import CannotRunError
from sampler.logs import log
from sampler.store.database import Database
from sampler.web.app import build_app
from sampler.web.pulse import PulseTaker
from sampler.web.reports.reading import Reader

if TYPE_CHECKING:
    from sampler.service import Service

# A page waits this long for a busy consumer after each query. Python's own 5 ms add up to seconds.
_SWITCH_SECONDS = 0.0005
_DRAIN_SECONDS = 2


class _Server(uvicorn.Server):
    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, which is a sixth of an idle service's CPU."""
        while not await self.on_tick(0):  # noqa: ASYNC110
            await asyncio.sleep(0.5)


class WebServer:
    """Takes its port at once, so that a refusal comes before anything else has started."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._resources = ExitStack()
        self._socket = (
            self._resources.enter_context(_listen(config.web)) if config.web.enabled else None
        )

    @property
    def url(self) -> str | None:
        """On this machine. None if the pages are off."""
        if not self._socket:
            return None
        host, port, *_ = self._socket.getsockname()
        if ipaddress.ip_address(host).is_unspecified:
            host = "::1" if ":" in host else "127.0.0.1"
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    def start(self, service: "Service | None" = None) -> None:
        """Without a service the store must exist. With one, its pulse is stored, pages or not."""
        enter = self._resources.enter_context
        store = service.database if service else Database.for_reading(self._config.store)
        database = enter(closing(store.another(writes=False) if service else store))
        writer = enter(closing(store.another(writes=True)))
        deployment = (None if service else store.identity.deployment) or self._config.name
        live = None
        if service:
            pulse = PulseTaker(self._config, service, writer)
            pulse.start()
            self._resources.callback(pulse.close)
            live = pulse.take
        if self._socket:
            reader = Reader(self._config, database, live)
            self._serve(self._socket, build_app(reader, writer, deployment))

    def close(self) -> None:
        self._resources.close()

    def _serve(self, listener: socket.socket, app: Starlette) -> None:
        settings = uvicorn.Config(
            app,
            loop="asyncio",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,  # a search's words are in its address
            proxy_headers=False,  # the peer's address decides who is trusted, so none may forge it
            server_header=False,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        server = _Server(settings)
        thread = threading.Thread(target=server.run, args=[[listener]], name="web", daemon=True)
        sys.setswitchinterval(_SWITCH_SECONDS)
        thread.start()
        self._resources.callback(thread.join, _DRAIN_SECONDS + 1)
        self._resources.callback(setattr, server, "should_exit", True)


def _listen(settings: Web) -> socket.socket:
    try:
        addresses = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, *_, address = min(addresses)  # IPv4 first
        is_guarded = settings.token or settings.trusted_proxies
        if not is_guarded and not ipaddress.ip_address(address[0]).is_loopback:
            raise CannotRunError(
                f"the drill-down shows conversations, so on {settings.host} it needs a token"
                " (JUDGEWATCH_WEB__TOKEN) or web.trusted_proxies"
            )
        try:
            return socket.create_server(address, family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or "port" in settings.model_fields_set:
                raise
            # Nobody chose this port, and losing it is no reason to stop monitoring.
            log.warning(
                "web_port_taken", port=settings.port, effect="links in alerts miss these pages"
            )
            return socket.create_server((address[0], 0), family=family)
    except (OSError, UnicodeError) as error:
        raise CannotRunError(
            f"cannot serve the drill-down on {settings.host}:{settings.port}:"
            f" {getattr(error, 'strerror', 'that is no host name')}; set --web-port or --web-host"
        ) from None
