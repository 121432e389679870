"""An MCP server on loopback: streamable HTTP, or else the older HTTP with one event stream."""

from __future__ import annotations

import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from io import TextIOWrapper
from threading import Event, Thread
from urllib.parse import urljoin, urlsplit

from .. import LARGEST_INPUT, TYPE_CHECKING, Json, compact
from . import CLOSED, TIMED_OUT, TIMEOUT_SECONDS, McpError, SessionExpired

if TYPE_CHECKING:
    from .client import Server

EVENTS = "text/event-stream"
SESSION, VERSION = "mcp-session-id", "mcp-protocol-version"
MOST_REDIRECTS = 20
# For what a turn can do without: the server's own stream, and the end of the session.
BRIEF_SECONDS = 2


class EventStream:
    """Server-sent events. `last_id` and `retry_ms` say how to resume it."""

    def __init__(self) -> None:
        self.last_id = ""
        self.retry_ms = 1000

    def read(self, response: HTTPResponse) -> Iterator[tuple[str, str]]:
        """The kind and the data of each event. A line may end in CR, LF or both."""
        text = TextIOWrapper(response, "utf-8-sig", "replace")
        kind, data = "", list[str]()
        with suppress(OSError, HTTPException):
            while (line := text.readline(LARGEST_INPUT)).endswith("\n"):
                field, _, value = line[:-1].partition(":")
                value = value.removeprefix(" ")
                if line == "\n":
                    if data:
                        yield kind or "message", "\n".join(data)
                    kind, data = "", []
                elif field == "data":
                    data.append(value)
                elif field == "event":
                    kind = value
                elif field == "id":
                    self.last_id = value
                elif field == "retry" and value.isdecimal():
                    self.retry_ms = int(value[:9])


class HttpLink:
    def __init__(self, entry: Json, server: Server) -> None:
        self._url = _on_loopback(entry["url"])
        self._server = server
        self._headers = {name.lower(): value for name, value in entry.get("headers", {}).items()}
        self._wants_older = entry.get("type") == "sse"
        self._older_endpoint = ""  # Where messages go on the older transport.
        self._streams: dict[HTTPResponse, socket.socket] = {}

    def send(self, message: Json) -> None:
        if message.get("method") == "initialize" and not self._older_endpoint:
            self._start_session(message)
        elif message.get("method") == "notifications/initialized":
            self._headers[VERSION] = self._server.version
            self._post(message)
            self._listen()
        else:
            self._post(message)

    def _start_session(self, message: Json) -> None:
        for name in (SESSION, VERSION):
            self._headers.pop(name, None)
        if self._wants_older:
            self._open_older()
        try:
            self._post(message)
        except McpError as error:
            if self._wants_older or error.code not in (400, 404, 405):
                raise
            try:
                self._open_older()
            except McpError:
                raise error from None
            self._post(message)

    def _open_older(self) -> None:
        """Its first event names the endpoint, and every answer comes on the same stream."""
        response = self._get({})
        events = EventStream().read(response)
        kind, endpoint = next(events, ("", ""))
        if kind != "endpoint":
            raise McpError("its event stream names no endpoint")
        self._older_endpoint = urljoin(self._url, endpoint)
        if urlsplit(self._older_endpoint)[:2] != urlsplit(self._url)[:2]:
            raise McpError("its event stream names an endpoint on another origin")
        self._streams[response].settimeout(None)

        def read() -> None:
            self._deliver(events, response)
            self._server.lose()

        Thread(target=read, daemon=True).start()

    def _post(self, message: Json) -> None:
        headers = {"content-type": "application/json", "accept": f"application/json, {EVENTS}"}
        body = compact(message).encode(errors="replace")
        response = self._open("POST", self._older_endpoint or self._url, headers, body)
        if message.get("method") == "initialize" and (session := response.getheader(SESSION)):
            self._headers[SESSION] = session
        if "method" in message and "id" in message and not self._older_endpoint:
            Thread(target=self._read_answer, args=(response, message["id"]), daemon=True).start()
        else:
            self._finish(response)

    def _read_answer(self, response: HTTPResponse, request: object) -> None:
        """A server may end the connection first, and give the rest to a client that comes back."""
        with suppress(OSError, HTTPException, McpError):
            if _is_events(response):
                stream = EventStream()
                self._deliver(stream.read(response), response)
                while stream.last_id and self._server.is_waiting_for(request):
                    time.sleep(stream.retry_ms / 1000)
                    response = self._get({"last-event-id": stream.last_id.encode()})
                    self._deliver(stream.read(response), response)
            else:
                self._server.receive(response.read(LARGEST_INPUT).decode(errors="replace"))
        self._finish(response)
        self._server.lose(request)

    def _listen(self) -> None:
        """Opens the stream for what a server says of its own accord, if it offers one."""
        answered = Event()

        def read() -> None:
            with suppress(McpError):
                response = self._get({})
                self._streams[response].settimeout(None)
                answered.set()
                self._deliver(EventStream().read(response), response)
            answered.set()

        if not self._older_endpoint:
            Thread(target=read, daemon=True).start()
            answered.wait(BRIEF_SECONDS)

    def close(self) -> None:
        for connection in list(self._streams.values()):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if SESSION in self._headers:
            with suppress(McpError):
                self._finish(self._open("DELETE", self._url, {}, seconds=BRIEF_SECONDS))

    def _deliver(self, events: Iterator[tuple[str, str]], response: HTTPResponse) -> None:
        for kind, data in events:
            if kind == "message":
                self._server.receive(data)
        self._finish(response)

    def _get(self, headers: Json) -> HTTPResponse:
        response = self._open("GET", self._url, {"accept": EVENTS, **headers})
        if not _is_events(response):
            self._finish(response)
            raise McpError("it offers no event stream")
        return response

    def _open(
        self, verb: str, url: str, headers: Json, body: bytes = b"", seconds: int = TIMEOUT_SECONDS
    ) -> HTTPResponse:
        headers = self._headers | headers
        for _ in range(MOST_REDIRECTS):
            try:
                response = self._request(verb, url, headers, body, seconds)
                if response.status < 300:
                    return response
                self._finish(response)
                if response.status not in (307, 308):  # The others would turn a POST into a GET.
                    raise _refusal(response.status, SESSION in headers)
                earlier, url = url, _on_loopback(urljoin(url, response.getheader("location")))
            except socket.timeout:
                raise McpError(TIMED_OUT) from None
            except (OSError, HTTPException):
                raise McpError(CLOSED) from None
            except (ValueError, TypeError):  # Its message would quote the header.
                raise McpError("its URL or one of its headers is malformed") from None
            if urlsplit(url).netloc != urlsplit(earlier).netloc:  # As `fetch` does.
                headers = {n: v for n, v in headers.items() if n not in ("authorization", "cookie")}
        raise McpError("it redirects too often")

    def _request(
        self, verb: str, url: str, headers: Json, body: bytes, seconds: int
    ) -> HTTPResponse:
        parts = urlsplit(url)
        connection = HTTPConnection(str(parts.hostname), parts.port or 80, timeout=seconds)
        target = f"{parts.path or '/'}?{parts.query}".removesuffix("?")
        connection.request(verb, target, body or None, headers)
        own_socket = connection.sock
        response = connection.getresponse()
        self._streams[response] = own_socket
        return response

    def _finish(self, response: HTTPResponse) -> None:
        response.close()
        if connection := self._streams.pop(response, None):
            connection.close()


def _on_loopback(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "http" or parts.hostname not in ("127.0.0.1", "localhost", "::1"):
        raise McpError("the fake connects only to http:// on loopback")
    return url


def _is_events(response: HTTPResponse) -> bool:
    return response.headers.get_content_type() == EVENTS


def _refusal(status: int, had_session: bool) -> McpError:
    if status == 404 and had_session:
        return SessionExpired("HTTP 404", status)
    return McpError("requires_authentication" if status == 401 else f"HTTP {status}", status)
