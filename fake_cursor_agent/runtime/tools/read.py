"""Reads a file, and brings along the rule files that go with it."""

import os
from binascii import b2a_base64

from .. import Json
from ..files import read_text
from ..images import SUFFIXES, look_at
from . import OK, ToolCall, acp_file, taken, unless_empty

OPTIONS = ("offset", "limit", "include_line_numbers")


class Call(ToolCall):
    short_form = "path"
    rule = "Read"
    print_name = "readToolCall"
    acp_title, acp_kind, acp_input = "Read File", "read", "later"

    def own_hooks(self) -> list[tuple[str, str, Json]]:
        path = self.cli.home.shield(self.args["path"])
        is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
        file = {"content": read_text(path) if is_readable else "", "attachments": []}
        return [("beforeReadFile", self.name_in_hooks(), self.hook_input() | file)]

    def run(self) -> str:
        """An offset counts lines from 1, or from the end if it is negative."""
        offset, limit = self.args.get("offset", 1), self.args.get("limit")
        self._first = max(offset, 1)
        if self.is_scripted or "text" in self.args:
            self._whole = str(self.args.get("text", ""))
            self._skipped = self._first - 1
            return self._whole
        self._whole, self._skipped = look_at(self.cli.home.shield(self.args["path"])), 0
        self.attached = self.session.rule_files.attached_to(self.args["path"])
        lines = self._whole.split("\n")
        if offset < 0:
            self._first = max(len(lines) + offset + 1, 1)
        return "\n".join(lines[self._first - 1 :][:limit])

    def print_args(self) -> Json:
        return self.given("path", *OPTIONS)

    def print_result(self) -> Json:
        if self.outcome != OK:
            return {"error": {"errorMessage": self.text or self.cli.message("read-denied")}}
        is_large = self.args.get("large", False)
        is_image = self.args["path"].lower().endswith(SUFFIXES)
        blob_id = b2a_base64(os.urandom(32), newline=False).decode()
        lines = {"startLine": self._first, "endLine": self._first + self.text.count("\n")}
        success = {
            **({} if is_large else {"content": self.text}),
            "isEmpty": not self._whole and not is_large,
            "exceededLimit": False,
            "totalLines": self._skipped + self._whole.count("\n") + 1,
            "fileSize": len(self._whole.encode(errors="replace")),
            "path": self.args["path"],
            "readRange": lines,
            **({"dataBlobId" if is_image else "contentBlobId": blob_id} if is_large else {}),
            **self.given("include_line_numbers"),
            "relatedCursorRulePaths": [],
            "relatedCursorRules": [],
        }
        return {"success": success}

    def acp_refinement(self) -> Json:
        return acp_file("Read", self.args["path"])

    def acp_success(self) -> Json:
        return {"rawOutput": {"content": self.text}}

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        is_large = "contentBlobId" in result or "dataBlobId" in result
        step = {"path": args.get("path") or "unknown", **taken(args, *OPTIONS)}
        return step | unless_empty(text=result.get("content"), large=is_large)
