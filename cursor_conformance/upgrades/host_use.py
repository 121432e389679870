"""What a host's calls show it to use. No I/O."""

from collections.abc import Iterable, Iterator

from fake_cursor_agent.call_interface import Arguments, UsageError, is_forced, parse
from fake_cursor_agent.interface import Call

from ..judge.attempts import Json, json_objects
from ..real_cli.command_line import only_asks
from ..real_cli.listings import spellings
from . import uses
from .uses import Use

PRINT_ONLY = {"--output-format", "--stream-partial-output"}


def uses_in(calls: Iterable[Call], profile: Json) -> Iterator[Use]:
    for call in calls:
        try:
            arguments = parse(call.argv, profile)
        except UsageError:  # The baseline refuses it too.
            continue
        yield from _command_line(call, arguments, profile)
        if arguments.command == "acp":
            yield uses.ACP
            for message in json_objects(call.stdin):
                yield from _request(message)
        elif arguments.command in (None, "agent") and not only_asks(arguments):
            yield from _print_mode(arguments.options)
        for turn in call.of_type("turn"):
            yield from _turn(turn)


def _command_line(call: Call, arguments: Arguments, profile: Json) -> Iterator[Use]:
    command, given = arguments.command, arguments.options
    entry = profile["commands"].get(command, {})
    own = entry.get("options", {})
    usages = [entry.get("usage", command or "")]
    if command or "--list-models" in given:
        yield uses.command(command or "models")
    for flag, value in given.items():
        option = own.get(flag) or profile["options"][flag]
        use = uses.flag(flag, command if flag in own else None)
        usages.append(option.get("usage", flag))
        yield use
        if "choices" in option:
            yield uses.choice(use, value)
    words = {word.partition("=")[0] for word in call.argv}
    # Short flags may be run together, or with their value.
    words |= {f"-{letter}" for word in words if word[:1] == "-" != word[1:2] for letter in word}
    yield from (uses.spelling(w) for usage in usages for w in spellings(usage) if w in words)
    yield from (uses.default(uses.flag(flag, command)) for flag in own if flag not in given)
    if call.turn:
        unused = profile["options"].keys() - given.keys() - (PRINT_ONLY if command else set())
        yield from (uses.default(uses.flag(flag)) for flag in unused)
    if "--model" in given:
        yield uses.model(given["--model"])


def _print_mode(given: Json) -> Iterator[Use]:
    yield uses.PRINT
    if "--trust" in given and "--print" not in given:
        yield uses.TRUST_ALONE
    if "--trust" not in given and not is_forced(given):
        yield uses.UNTRUSTED


def _turn(turn: Json) -> Iterator[Use]:
    """Which fields a host reads cannot be seen, so it is taken to read all that it gets."""
    yield uses.model(turn["model"])
    if turn["format"] in ("json", "stream-json"):
        yield from (uses.JSON if turn["format"] == "json" else uses.STREAM, uses.RESULT)
    elif turn["format"] == "text":
        yield uses.TEXT
    for name, text in turn["files"].items():
        if name.endswith("cli.json"):
            for settings in json_objects(str(text).replace("\n", " ")):
                if settings.keys() - {"permissions"}:
                    yield uses.OTHER_SETTINGS


def _request(message: Json) -> Iterator[Use]:
    if "method" in message:
        yield uses.method(message["method"])
    match message.get("params"):
        case {"modelId": str(model)} | {"configId": "model", "value": str(model)}:
            yield uses.model(model, over_acp=True)
        case {"mcpServers": [_, *_]}:
            yield uses.ACP_SERVERS
        case {"clientCapabilities": {"_meta": {"parameterizedModelPicker": True}}}:
            yield uses.ACP_PICKER
