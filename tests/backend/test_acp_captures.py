"""Other people's recordings of the real agent, through the backend's own decoding."""

import json

import pytest
from recordings import OUTLINES

from reference_backend import ErrorKind, TurnError
from reference_backend.acp.decoder import Decoder
from reference_backend.acp.rpc import Rpc
from reference_backend.models.advertised import Offer
from reference_backend.models.selection import check_granted, select
from reference_backend.turn.progress import Progress


def agent_output(captures, pattern):
    [path] = captures.glob(f"acp/*/{pattern}*")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    received = [row for row in rows if row.get("direction") != "sent"]
    lines = [row.get("line") or json.dumps(row.get("message", row)) for row in received]
    return "".join(f"{line}\n" for line in lines).encode()


def play(data, piece=1 << 20):
    """Each answer to the client with the result that it closes, and the agent's own requests."""
    answers, requests = [], []

    def begin():
        progress = Progress(lambda event: None)
        return progress, Decoder(progress)

    def on_answer(answer):
        nonlocal progress, decoder
        failure = decoder.settle(answer) if isinstance(answer, dict) else None
        answers.append((answer, progress.finish(None, failure)))
        progress, decoder = begin()

    progress, decoder = begin()
    rpc = Rpc(lambda _: None)
    rpc.on_request = requests.append
    rpc.on_update = lambda params: decoder.update(params["update"])
    for _ in range(9):
        rpc.request("any", {}, on_answer)
    for start in range(0, len(data), piece):
        rpc.feed(data[start : start + piece])
    return answers, [(request.id, request.method) for request in requests]


@pytest.mark.parametrize("piece", [1, 1 << 20])
@pytest.mark.parametrize(
    ("name", "ending", "tools", "asked"),
    [
        ("acp-turn", "now.\n\nCURSOR_LIVE_OK", ["shell"], ["session/request_permission"]),
        ("acp-resume", "`relay-cursor-proof`", [], []),
        ("turn-tools.p", "check.\n\n2", ["read", "edit", "shell"], ["session/request_permission"]),
        ("subagent", "`# Recording workspace`", ["task"], ["cursor/task"]),
    ],
)
def test_the_first_turn_of_each_recording(recordings, piece, name, ending, tools, asked):
    answers, requests = play(agent_output(recordings, name), piece)
    result = next(result for answer, result in answers if "stopReason" in answer)
    ending = "text" if recordings == OUTLINES else ending
    assert (result.ok, result.text[-len(ending) :]) == (True, ending)
    assert [(tool.name, tool.status) for tool in result.tools] == [(tool, "ok") for tool in tools]
    assert requests == list(enumerate(asked))


def test_the_recorded_cancel(recordings):
    answers, _ = play(agent_output(recordings, "acp-turn"))
    assert answers[-1][1].error.kind is ErrorKind.CANCELLED


@pytest.mark.parametrize(
    ("name", "code", "reason"),
    [
        ("no-login", -32000, "run 'agent login'"),
        ("missing-session", -32602, "not found"),
        ("unknown-prompt", -32603, "not found"),
    ],
)
def test_each_recorded_error_gives_its_reason(recordings, name, code, reason):
    error = play(agent_output(recordings, name))[0][-1][0]
    assert error.code == code
    assert ("text" if recordings == OUTLINES else reason) in str(error)


def test_choices_against_the_recorded_catalogue(captures):
    offer = Offer(play(agent_output(captures, "acp-turn"))[0][2][0])

    def chosen(name):
        model, wishes = select(name, None, offer.models)
        check_granted(name, model, wishes)
        return model

    assert (offer.selection, offer.modes) == ("default[]", ["agent", "plan", "ask"])
    assert [chosen(model.id) for model in offer.models] == offer.models
    families = {
        "auto": "default",
        "opus": "claude-opus-5",
        "gpt": "gpt-5.5",
        "cursor-grok-4.5-high-fast": "grok-4.5",
        "claude-4.6-opus-high-thinking": "claude-opus-4-6",
        "claude-4.5-opus-high-thinking": "claude-opus-4-5",
        "gemini-3.8-flash-high": "gemini-3.8-flash",
    }
    assert {name: chosen(name).family for name in families} == families
    with pytest.raises(TurnError, match="effort medium"):
        chosen("gpt-5.5-high")


def test_the_recorded_refusal(recordings):
    [(_, refused)] = play(agent_output(recordings / "more", "approval-deny"))[0]
    assert [tool.status for tool in refused.tools] == ["refused"]
    assert refused.final == ("text" if recordings == OUTLINES else "denied")


def test_the_recorded_edit(captures):
    answers, _ = play(agent_output(captures, "turn-tools.p"))
    _, edit, shell = next(result for answer, result in answers if "stopReason" in answer).tools
    assert (edit.subject, shell.output, shell.exit_status) == (
        "/tmp/bb-recording-ws/math.js",
        "2\n",
        0,
    )
    assert "\n-export function subtract(a, b) {\n" in edit.diff
