import pytest

from reference_backend import ChatState, Ended, Prompted, Session, TextDelta, ToolRun

pytestmark = pytest.mark.anyio


def shown(state):
    return [
        (entry.name, entry.status) if isinstance(entry, ToolRun) else (entry.role, entry.text)
        for entry in state.entries
    ]


@pytest.mark.parametrize("transport", ["print", "acp"])
async def test_both_transports_give_the_same_chat(script, workspace, transport):
    first = [{"think": "Hm"}, {"say": "Let me try."}, {"shell": "make"}, {"say": "It was refused."}]
    script(first, [{"say": "half"}, {"exit": 1}])
    state, endings = ChatState(), []
    async with Session(workspace, transport=transport) as session:
        for prompt in ("Build", "Again"):
            async with session.stream(prompt) as turn:
                async for event in turn:
                    state.apply(event)
            endings.append(state.turn)
    assert shown(state) == [
        ("user", "Build"),
        ("thought", "Hm"),
        ("assistant", "Let me try."),
        ("shell", "refused"),
        ("assistant", "It was refused."),
        ("user", "Again"),
        ("assistant", "half"),
    ]
    assert endings == ["succeeded", "failed"]
    assert (state.session, state.error) == (session.id, turn.result.error)


async def test_a_permission_is_pending_until_it_is_answered(script, acp):
    script([{"todos": ["Sweep"]}, {"shell": "make"}])
    state, pending = ChatState(), []
    async with acp().stream("hi") as turn:
        async for event in turn:
            state.apply(event)
            if state.turn == "waiting":
                pending += [request.title for request in state.pending_permissions.values()]
    assert (pending, state.pending_permissions) == (["`make`"], {})
    assert [todo.text for todo in state.todos.values()] == ["Sweep"]


def test_a_corrected_reply_replaces_what_was_streamed():
    state = ChatState()
    for event in (Prompted("hi"), TextDelta("Helo"), Ended("Hello", None)):
        state.apply(event)
    assert shown(state) == [("user", "hi"), ("assistant", "Hello")]
