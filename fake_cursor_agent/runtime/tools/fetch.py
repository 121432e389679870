"""A web page. It is never really fetched: the script gives its text."""

from urllib.parse import urlsplit

from .. import Json
from . import ToolCall, unless_empty


class Call(ToolCall):
    short_form = "url"
    rule = "WebFetch"
    print_name = "webFetchToolCall"
    error_keys = ("url",)
    acp_title, acp_kind = "Web Fetch", "fetch"

    @classmethod
    def long_form(cls, value: object) -> Json:
        args = super().long_form(value)
        try:
            urlsplit(args["url"])
        except ValueError as error:
            raise ValueError(f"not a URL: {error}") from None
        return args

    def subjects(self) -> list[str]:
        return [urlsplit(self.args["url"]).hostname or ""]

    def run(self) -> str:
        return str(self.args.get("text", ""))

    def print_args(self) -> Json:
        return {"url": self.args["url"], "toolCallId": self.id}

    def print_success(self) -> Json:
        return {"url": self.args["url"], "markdown": self.text}

    def print_refusal(self) -> Json:
        return {"rejected": {"reason": self.text or self.cli.message("fetch-rejected")}}

    def print_approval(self, *, is_approved: bool) -> None:
        query = {"args": self.print_args(), "skipApproval": False}
        answer = {"approved": {}} if is_approved else self.print_refusal()
        self.turn.wire.query("webFetchRequest", query, answer)

    def acp_refinement(self) -> Json:
        return {"title": f"Fetch {self.args['url']}", "rawInput": {"url": self.args["url"]}}

    def acp_permission(self, asked_before: int) -> Json:
        """Its id matches no tool call."""
        return {"toolCallId": f"web_fetch_{asked_before}", "title": f"Fetch {self.args['url']}"}

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        return {"url": args.get("url", ""), **unless_empty(text=result.get("markdown"))}
