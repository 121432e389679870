"""The door to an OpenAI-compatible server. It is the official client with `max_retries=0`."""

import io
import json
import random
import socket
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead

from ...inputs.hosts import Host
from ...limits import MOST_LINES, MOST_OUTPUT
from ..processes import HostProcess
from ..scratch import Scratch
from . import openai_replies as replies
from .door import Message, StartError
from .server import Failed, Gone, ServerDoor, Turn

# A server that listens on "localhost" may have either.
LOOPBACK = ("127.0.0.1", "::1")
# Below those that a system hands out by itself, to listeners and to outgoing connections.
PORTS = range(20_000, 32_000)
KNOCK_SECONDS = 0.03
# A dying server's connections close a moment before its end is seen.
DYING_SECONDS = 0.5


def claim_port() -> socket.socket:
    """A UDP socket, which keeps every other run from choosing the TCP port of its number."""
    for port in random.SystemRandom().sample(PORTS, 100):
        claim = socket.socket(type=socket.SOCK_DGRAM)
        with suppress(OSError), socket.socket() as trial:
            claim.bind((LOOPBACK[0], port))
            trial.bind((LOOPBACK[0], port))
            return claim
        claim.close()
    raise StartError("there is no free port on loopback")


class OpenAiDoor(ServerDoor):
    """`http.client` knows no proxy variables and follows no redirect, so it stays on loopback."""

    def __init__(self, host: Host, scratch: Scratch, transport: str, deadline: float) -> None:
        super().__init__(host, scratch, transport, deadline)
        self._claim = claim_port()
        self._port: int = self._claim.getsockname()[1]
        self._values["port"] = str(self._port)
        self.env |= {name: self.env[name].replace("{port}", str(self._port)) for name in host.env}
        self._is_ready = self._is_flooded = False
        self._earlier: HostProcess | None = None

    def awaited(self) -> str:
        return "" if self._is_ready else "the server had not begun to listen on {port}"

    def has_flooded(self) -> bool:
        return self._is_flooded or super().has_flooded()

    def kill(self) -> None:
        super().kill()
        self._claim.close()

    def _launch(self) -> HostProcess:
        if self._earlier and not self._earlier.ended.is_set():
            self._earlier.kill()  # It still has the port.
        self._is_ready, self._disconnected = False, threading.Event()
        self._earlier = self._start(self.host.command)
        return self._earlier

    def _disconnect(self) -> None:
        self._disconnected.set()
        for turn in self._turns:
            turn.cancel()

    def _answer(self, turn: Turn) -> Message:
        if turn.request["type"] == "models":
            return replies.models(self._call(turn, "GET", "/models", None))
        asked, streams = _user_message(turn), self.host.replies[0] == "streamed"
        body = self._body(turn, asked, streams)
        with closing(self._call(turn, "POST", "/chat/completions", body)) as lines:
            done = replies.streamed(lines, turn.tell) if streams else replies.plain(lines)
        if "resume" in self.host.features or "restart" in self.host.features:
            turn.chat.history += [asked, {"role": "assistant", "content": done["text"]}]
        return done

    def _body(self, turn: Turn, asked: Message, streams: bool) -> Message:
        request, messages = turn.request, [*turn.chat.history, asked]
        if "system_prompt" in request:
            messages.insert(0, {"role": "system", "content": request["system_prompt"]})
        body = {"model": request.get("model", self.host.default_model), "messages": messages}
        if effort := request.get("thinking"):
            body["reasoning_effort"] = "none" if effort == "off" else effort
        if streams:
            body["stream"] = True
        if streams and "usage" in self.host.features:
            body["stream_options"] = {"include_usage": True}
        return body

    def _call(
        self, turn: Turn, method: str, path: str, body: Message | None
    ) -> Generator[str, None, None]:
        """The lines of a successful response, as they arrive."""
        server, cancelled, path = self._process, threading.Event(), self.host.base_path + path
        assert server
        line = self._connect(server)

        def cancel() -> None:
            cancelled.set()
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

        turn.cancel = cancel
        try:
            with line, self._send(line, method, path, body) as response:
                if not 200 <= response.status < 300:
                    cause = replies.error_in(self._lines(response))
                    raise Failed(f"HTTP {response.status} from {path}: {cause}")
                yield from self._lines(response)
        except (OSError, HTTPException) as error:
            if not cancelled.is_set():
                if server.ended.wait(DYING_SECONDS):
                    raise Gone from None
                raise Failed(f"the server gave no whole HTTP response: {error!r}") from None
        if cancelled.is_set():
            raise Failed("cancelled")

    def _connect(self, server: HostProcess) -> socket.socket:
        disconnected = self._disconnected
        while not server.ended.is_set():
            for address in LOOPBACK:
                with suppress(OSError):
                    line = socket.create_connection((address, self._port))
                    self._is_ready = True
                    return line
            self._is_ready = False
            if disconnected.wait(KNOCK_SECONDS):
                break
        raise Gone

    def _send(
        self, line: socket.socket, method: str, path: str, body: Message | None
    ) -> HTTPResponse:
        connection = HTTPConnection(line.getpeername()[0], self._port)
        # A copy, because the connection closes its socket early, and a cancel needs one.
        connection.sock = line.dup()
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        headers["Authorization"] = f"Bearer {self.host.api_key}"
        content = body and json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
        with connection.sock:
            # A server may refuse a large request, and answer before it has read all of it.
            with suppress(ConnectionError):
                connection.request(method, path, content or None, headers)
            return connection.getresponse()

    def _lines(self, response: HTTPResponse) -> Iterator[str]:
        body, size = io.TextIOWrapper(response, "utf-8", "replace"), 0
        for count, line in enumerate(iter(partial(body.readline, MOST_OUTPUT + 1), "")):
            size += len(line)
            if size > MOST_OUTPUT or count > 2 * MOST_LINES:  # A blank line follows each event.
                self._is_flooded = True
                raise Failed("the server's answer has no end")
            yield line
        if response.length:
            raise IncompleteRead(b"", response.length)


def _user_message(turn: Turn) -> Message:
    text, urls = (
        turn.request["text"],
        [f"data:{kind};base64,{data}" for kind, data in turn.images()],
    )
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": text}, *images] if urls else text}
