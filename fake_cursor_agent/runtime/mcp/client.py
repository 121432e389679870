"""A client for one MCP server, by the specification of 2025-11-25, whatever the transport."""

from __future__ import annotations

from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue

from .. import TYPE_CHECKING, Json, object_at, parsed
from . import CLOSED, TIMED_OUT, TIMEOUT_SECONDS, McpError, SessionExpired

if TYPE_CHECKING:
    from .over_http import HttpLink
    from .over_stdio import StdioLink

# The first is asked for, and a server may answer with any.
VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07")
NO_SUCH_METHOD = -32601
MOST_PAGES = 10_000


class Server:
    """Its link reads on threads of its own, so a server's pings are answered at any time."""

    def __init__(self, entry: Json, workspace: str) -> None:
        self.entry = entry
        self.tools: dict[str, Json] = {}
        self._tools_changed = False
        self._ids = count(1)
        self._waiting: dict[str, SimpleQueue[Json | McpError]] = {}
        try:
            self._link = self._new_link(workspace)
        except (OSError, KeyError, TypeError, ValueError, AttributeError) as error:
            raise McpError(f"cannot start: {error}") from None
        try:
            self._initialize()
            self._list_tools()
        except BaseException:
            self.close()
            raise

    def _new_link(self, workspace: str) -> HttpLink | StdioLink:
        if "url" in self.entry:
            from .over_http import HttpLink

            return HttpLink(self.entry, self)
        from .over_stdio import StdioLink

        return StdioLink(self.entry, workspace, self)

    def _initialize(self) -> None:
        client = {"name": "Cursor", "version": "1.0.0"}
        offer = {"protocolVersion": VERSIONS[0], "capabilities": {}, "clientInfo": client}
        result = self._exchange("initialize", offer)
        if (version := result.get("protocolVersion")) not in VERSIONS:
            raise McpError(f"the server's protocol version is not supported: {version}")
        self._declares_tools = "tools" in object_at(result, "capabilities")
        self.version = str(version)
        self._send(method="notifications/initialized")

    def _list_tools(self) -> None:
        self._tools_changed = False
        tools: dict[str, Json] = {}
        cursor: Json = {}
        for _ in range(MOST_PAGES):
            try:
                page = self.request("tools/list", cursor)
            except McpError as error:
                if error.code != NO_SUCH_METHOD and self._declares_tools:
                    raise
                page = {}
            listed = page["tools"] if isinstance(page.get("tools"), list) else []
            named = ((object_at(tool).get("name"), tool) for tool in listed)
            tools |= {name: tool for name, tool in named if name and isinstance(name, str)}
            if not page.get("nextCursor"):
                self.tools = tools
                return
            if cursor == (cursor := {"cursor": page["nextCursor"]}):
                break
        raise McpError("its list of tools does not end")

    def tool(self, name: str) -> Json | None:
        """As the real CLI does, it asks for the list again when a tool seems to be missing."""
        if self._tools_changed or name not in self.tools:
            with suppress(McpError):
                self._list_tools()
        return self.tools.get(name)

    def request(self, method: str, params: Json) -> Json:
        try:
            return self._exchange(method, params)
        except SessionExpired:
            self._initialize()
            return self._exchange(method, params)

    def _exchange(self, method: str, params: Json) -> Json:
        request = next(self._ids)
        replies = self._waiting[str(request)] = SimpleQueue()
        try:
            self._send(id=request, method=method, params=params)
            reply = replies.get(timeout=TIMEOUT_SECONDS)
        except Empty:
            if method != "initialize":
                with suppress(McpError):
                    self._send(method="notifications/cancelled", params={"requestId": request})
            raise McpError(TIMED_OUT) from None
        finally:
            self._waiting.pop(str(request), None)
        if isinstance(reply, McpError):
            raise reply
        if error := object_at(reply, "error"):
            code = error.get("code")
            raise McpError(f"MCP error {code}: {error.get('message')}", code)
        return object_at(reply, "result")

    def _send(self, **message: object) -> None:
        self._link.send({"jsonrpc": "2.0", **message})

    def close(self) -> None:
        self._link.close()

    # A link calls these.

    def receive(self, text: str) -> None:
        """Whatever is not JSON-RPC is passed over, such as a banner on stdout."""
        value = parsed(text.removeprefix("\ufeff"))
        for message in map(object_at, value if isinstance(value, list) else [value]):
            if "method" in message and "id" in message:
                unknown = {"error": {"code": NO_SUCH_METHOD, "message": "Method not found"}}
                answer: Json = {"result": {}} if message["method"] == "ping" else unknown
                with suppress(McpError):
                    self._send(id=message["id"], **answer)
            elif message.get("method") == "notifications/tools/list_changed":
                self._tools_changed = True
            elif "jsonrpc" in message and "error" in message and message.get("id") is None:
                self._settle(None, message)  # The server could not read the request.
            elif message.get("id") is not None and message.keys() & {"result", "error"}:
                self._settle(message["id"], message)

    def is_waiting_for(self, request: object) -> bool:
        return str(request) in self._waiting

    def lose(self, request: object = None) -> None:
        """No more can come for this request, or by default for any."""
        self._settle(request, McpError(CLOSED))

    def _settle(self, request: object, reply: Json | McpError) -> None:
        for key in list(self._waiting) if request is None else [str(request)]:
            if replies := self._waiting.pop(key, None):
                replies.put(reply)
