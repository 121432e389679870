"""Finds out what kind of host a command is, and how it takes a prompt."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from ..run.doors.mcp import VERSION
from ..run.doors.rpc import CLIENT_INFO, Peer
from .drafts import Draft, mentions, with_words
from .looks import IDLE_SECONDS, Look, help_of, look_at
from .mcp_servers import listed_tools, try_mcp
from .openai_servers import place_the_port, takes_the_port, try_openai, with_given_port
from .trials import DEADLINE, Trial, best_of, host_of, play

# MCP's greeting. An ACP agent answers it too, if only with an error.
HELLO = {"protocolVersion": VERSION, "clientInfo": CLIENT_INFO, "capabilities": {}}
PROMPT_FLAG = re.compile(
    r"(?<![\w-])(--(?:prompt|message|task|question|query|text|print)|-p)\b(?!-)"
)
# No way of giving it a prompt will help such a program.
CANNOT_LOAD = re.compile(r"(?m)^(ImportError|ModuleNotFoundError): |MODULE_NOT_FOUND")
# `exec` leaves no shell between the harness and the host, so signals reach the host itself.
ON_STDIN = ["sh", "-c", 'exec "$@" <<END\n$0\nEND', "{prompt}"]
ADVICE = (
    "If it takes the prompt somewhere else, write {prompt} there. If it is an HTTP server, write "
    "{port} where its port goes.\nIt has a new HOME and folder, and few variables: put NAME=VALUE "
    "before the command, and give --setup anything that must run first."
)


class Sight:
    """What the command does when it is started and greeted."""

    def __init__(self, look: Look, patience: float) -> None:
        peer = Peer(look.process)
        hello = peer.begin("initialize", HELLO)
        look.wait(lambda: not peer.unanswered() or look.ports(), patience)
        self.ports = look.ports()
        self.has_taken_our_port = look.port in self.ports
        if self.ports and not self.has_taken_our_port:
            look.wait(lambda: not peer.unanswered())  # A server on stdio may have a web page too.
        self.greeting = look.answer(peer, "initialize", hello)
        self.is_waiting = not look.process.ended.is_set()
        self.tools = listed_tools(look, peer) if "capabilities" in (self.greeting or {}) else []
        peer.close_input()
        if self.greeting is None and not self.ports:
            look.wait(look.prompts)
        self.reads_a_prompt = any(CLIENT_INFO["name"] + '"' in each for each in look.prompts())
        self.has_failed = bool(look.process.exit_code)
        self.output = look.output()


def find_kind(draft: Draft) -> Trial:
    """The plain turn of the draft that got furthest."""
    usage = cache(partial(help_of, draft))
    if mentions(draft, "{prompt}"):
        trial = _with_a_model(play(draft), usage)
    elif mentions(draft, "{port}"):
        trial = try_openai(draft)
    else:
        trial = _by_sight(draft, usage, IDLE_SECONDS)
    if not trial.has_reached_the_model:
        return trial
    transports = [trial.transport]
    if mentions(draft, "{transport}") and (other := play(trial.draft | {"transport": "acp"})).works:
        transports.append(other.transport)
    return replace(trial, draft=trial.draft | {"transport": list(dict.fromkeys(transports))})


def _by_sight(draft: Draft, usage: Callable[[], str], patience: float) -> Trial:
    # Only a server keeps this change: another host's port may be that of its database.
    as_server = with_given_port(draft)
    with look_at(_with_port_variable(as_server), piped=True) as look:
        sight = Sight(look, patience)
    if (greeting := sight.greeting) is not None:
        is_mcp = greeting.keys() & {"serverInfo", "capabilities"}
        return try_mcp(draft, sight.tools) if is_mcp else play(draft | {"serves": "acp"})
    if sight.has_taken_our_port:
        # It was offered the port in two ways, and the one that the user gave may be a database's.
        is_given = as_server != draft and takes_the_port(as_server, patience)
        return try_openai(as_server if is_given else _with_port_variable(draft))
    asks_for_a_port = not sight.is_waiting and re.search(r"(?i)\bport\b|address.*use", sight.output)
    seems_a_server = sight.ports or asks_for_a_port
    if seems_a_server and (placed := place_the_port(draft, sight.output, usage, patience)):
        return try_openai(placed)
    if sight.ports:
        return _on_a_port_of_its_own(draft, min(sight.ports))
    if patience == DEADLINE or (sight.has_failed and CANNOT_LOAD.search(sight.output)):
        return play(draft)
    trial = best_of(map(play, _without_a_protocol(draft, sight, usage)))
    if not trial.first.calls and sight.is_waiting:
        # It may be a server that sleeps as it starts.
        trial = max(trial, _by_sight(draft, usage, DEADLINE), key=lambda each: each.progress)
    if not trial.first.calls and not sight.is_waiting and not asks_for_a_port:
        # It may be a server that crashes for want of a port.
        trial = try_openai(placed) if (placed := place_the_port(draft, "", usage)) else trial
    if not trial.first.calls and not trial.advice:
        trial.advice.append(ADVICE)
    return _with_a_model(_behind_two_dashes(trial), usage)


def _with_port_variable(draft: Draft) -> Draft:
    return draft | {"env": {"PORT": "{port}"} | draft["env"]}


def _on_a_port_of_its_own(draft: Draft, port: int) -> Trial:
    advice = (
        "Each scenario needs a free port. Write {port} where the server takes its port, "
        "as in --port {port}, or MY_PORT={port} before the command."
    )
    return Trial.refused(draft, f"it is a server, and always listens on port {port}", advice)


def _without_a_protocol(draft: Draft, sight: Sight, usage: Callable[[], str]) -> Iterator[Draft]:
    """The likeliest come first, because a wrong guess may have to be waited out."""
    seems_a_driver = sight.is_waiting and not (sight.has_failed or sight.reads_a_prompt)
    if seems_a_driver:
        yield draft
    yield with_words(draft, "{prompt}")
    if sight.reads_a_prompt:
        yield draft | {"command": ON_STDIN + draft["command"]}
    elif not seems_a_driver:
        yield draft  # A driver may well crash on the greeting.
    if not sight.is_waiting:
        for flag in dict.fromkeys(PROMPT_FLAG.findall(sight.output + usage())):
            yield with_words(draft, flag, "{prompt}")


def _behind_two_dashes(trial: Trial) -> Trial:
    """Otherwise a prompt that begins with a dash would be taken for an option."""
    *words, last = trial.draft["command"]
    if not trial.works or last != "{prompt}" or "--" in words or PROMPT_FLAG.fullmatch(words[-1]):
        return trial
    safer = play(trial.draft | {"command": [*words, "--", last]})
    if not safer.works:
        return trial
    dashes = [each.first.attempts[-1].turn["prompt"].count("--") for each in (trial, safer)]
    return safer if dashes[0] == dashes[1] else trial


def _with_a_model(trial: Trial, usage: Callable[[], str]) -> Trial:
    """Gives a command the option for a model, if it has one and still works with it."""
    draft, words = trial.draft, trial.draft["command"]
    if host_of(draft).stays_up or mentions(draft, "{model}") or not trial.first.calls:
        return trial
    joined = "\0".join(words)
    if given := re.search(r"\0--model[\0=]([^\0]+)", joined):
        words = f"{joined[: given.start(1)]}{{model}}{joined[given.end(1) :]}".split("\0")
        draft = draft | {"default_model": given[1]}
    elif re.search(r"--model\b(?!-)", usage()):
        # Some parsers take no option after an operand, but the prompt may be an option's value.
        is_operand = words[-1] == "{prompt}" and not words[-2].startswith("-")
        end = words.index("--") if "--" in words else len(words) - is_operand
        words = [*words[:end], "--model", "{model}", *words[end:]]
    else:
        return trial
    other = play(draft | {"command": words})
    return other if other.works else trial
