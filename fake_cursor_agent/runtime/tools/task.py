"""Shows the call of a subagent. The script gives its reply."""

from .. import Json, new_uuid, now_ms, object_at
from ..turn import Turn
from . import ToolCall, unless_empty


class Call(ToolCall):
    print_name = "taskToolCall"
    acp_title, acp_name = "Task: Subagent task", "task"

    def __init__(self, turn: Turn, step: str, args: Json) -> None:
        super().__init__(turn, step, args)
        self._agent = new_uuid()

    def hook_input(self) -> Json:
        return self.given("description", "prompt")

    def own_hooks(self) -> list[tuple[str, str, Json]]:
        kind = self.args.get("subagent") or self.args.get("kind", "generalPurpose")
        given = {
            "subagent_id": self._agent,
            "subagent_type": kind,
            "task": self.args["prompt"],
            "parent_conversation_id": self.session.chat.id,
            "tool_call_id": self.id,
            "subagent_model": self.session.model,
            "is_parallel_worker": False,
        }
        return [("subagentStart", kind, given)]

    def run(self) -> str:
        return str(self.args.get("reply", ""))

    def print_args(self) -> Json:
        kind: Json = {self.args.get("kind", "unspecified"): {}}
        if "subagent" in self.args:
            kind = {"custom": {"name": self.args["subagent"]}}
        args = {
            **self.given("description", "prompt"),
            "subagentType": kind,
            "model": "default",
            "agentId": self._agent,
            "attachments": [],
            "mode": "TASK_MODE_UNSPECIFIED",
            "respondingToMessageIds": [],
            "environment": "SUBAGENT_EXECUTION_ENVIRONMENT_UNSPECIFIED",
            "machine": {"sameMachine": {}},
        }
        return self.for_this_build(args)

    def print_success(self) -> Json:
        """The `agentId` here is not the one in the arguments."""
        return {
            "conversationSteps": self.args.get("conversation", _replying(self.text)),
            "agentId": new_uuid(),
            "isBackground": self.args.get("background", False),
            "durationMs": str(now_ms() - self.started_ms),
            "backgroundReason": "SUBAGENT_BACKGROUND_REASON_UNSPECIFIED",
        }

    def acp_refinement(self) -> Json:
        given = {"_toolName": self.acp_name, **self.given("prompt", "description")}
        given["subagentType"] = self.print_args()["subagentType"]
        return {"title": f"Task: {self.args['description']}", "rawInput": given}

    def acp_success(self) -> Json:
        elapsed, is_background = now_ms() - self.started_ms, self.args.get("background", False)
        return {"rawOutput": {"durationMs": elapsed, "isBackground": is_background}}

    def acp_follow_up(self) -> tuple[str, Json]:
        return "cursor/task", {
            "description": self.args["description"],
            "prompt": self.args["prompt"],
            "subagentType": self.cli.quirk("acp-subagent-type"),
            "model": "default",
            "agentId": new_uuid(),
            "durationMs": now_ms() - self.started_ms,
        }

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        step = {key: args.get(key, "") for key in ("description", "prompt")}
        kinds = object_at(args, "subagentType").keys() - {"custom", "unspecified"}
        conversation = result.get("conversationSteps", [])
        texts = [each["assistantMessage"] for each in conversation if "assistantMessage" in each]
        reply = texts[-1].get("text", "") if texts else ""
        step |= unless_empty(
            subagent=object_at(args, "subagentType", "custom").get("name"),
            kind=min(kinds, default=None),
            reply=reply,
            background=result.get("isBackground"),
        )
        is_plain = "conversationSteps" not in result or conversation == _replying(reply)
        return step if is_plain else step | {"conversation": conversation}


def _replying(text: str) -> list[Json]:
    return [{"assistantMessage": {"text": text}}]
