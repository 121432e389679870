"""A small agent on the official ACP SDK, which validates each message by its method."""

import asyncio
import os

import acp
from acp import schema


class Agent:
    def __init__(self):
        self.settings = {"model": "small", "depth": "low", "mode": "agent"}
        self.cancelled = asyncio.Event()
        self.logged_in = False
        self.is_bare = "BARE" in os.environ

    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        able = {"loadSession": True, "promptCapabilities": {"image": True}}
        return acp.InitializeResponse.model_validate(
            {
                "protocolVersion": protocol_version,
                "agentCapabilities": {} if self.is_bare else able,
                "authMethods": [{"id": "cursor_login", "name": "Log in"}],
            }
        )

    async def authenticate(self, method_id, **_):
        self.logged_in = method_id == "cursor_login"

    async def new_session(self, cwd, **_):
        return acp.NewSessionResponse.model_validate({"sessionId": "one", **self.open(cwd)})

    async def load_session(self, cwd, session_id, **_):
        state = self.open(cwd)
        await self.say("history")
        return acp.LoadSessionResponse.model_validate(state)

    async def set_session_mode(self, session_id, mode_id, **_):
        self.settings["mode"] = mode_id

    async def set_config_option(self, config_id, session_id, value, **_):
        self.settings[config_id] = value
        return acp.SetSessionConfigOptionResponse.model_validate({"configOptions": self.options()})

    async def cancel(self, session_id, **_):
        self.cancelled.set()

    async def prompt(self, session_id, prompt, **_):
        match prompt[0].text:
            case "wait":
                await self.say("waiting")
                await self.cancelled.wait()
                return acp.PromptResponse(stop_reason="cancelled")
            case "ramble":
                return acp.PromptResponse(stop_reason="max_tokens")
            case "copy":
                await self.copy()
            case _:
                await self.say(" ".join([*self.settings.values(), *(b.type for b in prompt)]))
        return acp.PromptResponse(stop_reason="end_turn")

    async def copy(self):
        call = {"tool_call_id": "c", "title": "Copy", "kind": "edit"}
        await self.update(schema.ToolCallStart(session_update="tool_call", **call))
        kinds = ("allow_always", "reject_always", "reject_once", "allow_once")
        options = [
            schema.PermissionOption(option_id=str(n), name="?", kind=kind)
            for n, kind in enumerate(kinds)
        ]
        answer = await self.client.request_permission(
            session_id="one", tool_call=schema.ToolCallUpdate(**call), options=options
        )
        chosen = kinds[int(answer.outcome.option_id)]
        ending = {"status": "failed"}
        if chosen == "allow_once":
            read = await self.client.read_text_file(session_id="one", path=f"{self.cwd}/a.txt")
            await self.client.write_text_file(
                session_id="one", path=f"{self.cwd}/b.txt", content=read.content
            )
            ending = {"status": "completed", "raw_output": {"copied": True}}
        await self.update(
            schema.ToolCallProgress(session_update="tool_call_update", tool_call_id="c", **ending)
        )
        await self.say(chosen)

    def open(self, cwd):
        if not self.logged_in:
            raise acp.RequestError.auth_required()
        self.cwd = cwd
        modes = [{"id": mode, "name": mode} for mode in ("agent", "ask")]
        state = {"currentModeId": "agent", "availableModes": modes}
        return {} if self.is_bare else {"modes": state, "configOptions": self.options()}

    def options(self):
        offered = [("model", "model", "small large"), ("depth", "thought_level", "low high")]
        return [
            {
                "id": name,
                "name": name,
                "category": category,
                "type": "select",
                "currentValue": self.settings[name],
                "options": [{"value": value, "name": value} for value in values.split()],
            }
            for name, category, values in offered
        ]

    async def say(self, text):
        block = schema.TextContentBlock(type="text", text=text)
        await self.update(
            schema.AgentMessageChunk(session_update="agent_message_chunk", content=block)
        )

    async def update(self, update):
        await self.client.session_update(session_id="one", update=update)


async def main():
    await acp.run_agent(Agent())


if __name__ == "__main__":
    asyncio.run(main())
