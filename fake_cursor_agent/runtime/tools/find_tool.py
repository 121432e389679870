"""Looks an MCP tool up. No source shows this over ACP."""

from .. import Json, compact
from . import ToolCall, is_scripted, taken


class Call(ToolCall):
    print_name = "getMcpToolsToolCall"
    acp_title = None

    @classmethod
    def long_form(cls, value: Json) -> Json:
        wanted = value.keys() & {"server", "tool", "pattern", "text"}
        if not is_scripted(value) and wanted != {"server", "tool"}:
            raise ValueError("give just 'server' and 'tool', unless there is an 'outcome'")
        return dict(value)

    def _pattern(self) -> Json:
        return {"pattern": f"{self.args['server']}|{self.args['tool']}"}

    def run(self) -> str:
        if self.is_scripted:
            return str(self.args.get("text", ""))
        tool = self.session.mcp_tool(self.args)
        if tool is None:
            return compact({"mode": "search", **self._pattern(), "matches": []})
        described = {key: tool[key] for key in ("description", "inputSchema") if key in tool}
        return compact({"tool": tool["name"]} | described)

    def print_args(self) -> Json:
        named = {"toolName": self.args["tool"]} if "tool" in self.args else {}
        if self.is_scripted:
            wanted = self.given("server") | named | self.given("pattern")
        elif self.session.mcp_tool(self.args):
            wanted = {"server": self.session.full_name(self.args["server"]), **named}
        else:
            wanted = self._pattern()
        return wanted | {"toolCallId": self.id}

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        named = {"tool": args["toolName"]} if "toolName" in args else {}
        found = {"text": result.get("content", ""), "outcome": "ok"}
        return taken(args, "server") | named | taken(args, "pattern") | found
