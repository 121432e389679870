"""Asks the CLI about its flags, commands, models and refusals. None of it spends a turn."""

import json
import re
from contextlib import suppress
from pathlib import Path

from ...judge.attempts import Json
from ...real_cli import listings
from ...real_cli.listings import read_models, split_spinner
from ...real_cli.scratch_cli import CliTrouble, Reply, ScratchCli
from .. import uses
from ..notes import Notes
from ..uses import Use

NO_FLAG, NO_VALUE = "--zzzz-not-a-flag", "zzzz-not-a-value"
UNKNOWN_FLAG = r"(?i)(?:unknown|unrecogni[sz]ed|unexpected|unsupported|no such).*?(--[\w-]+)"
CHAT_ID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def note_refusal(notes: Notes, reply: Reply, use: Use, key: str, **values: str) -> None:
    """`key` is the message's name in a profile."""
    notes.shapes.values[use.fact(f"exit status for {key}")] = reply.code
    is_on_stderr = bool(reply.stderr.strip()) and not reply.stdout.strip()
    notes.abilities[use.fact(f"refuses on stderr alone for {key}")] = is_on_stderr
    if is_on_stderr:
        notes.message(key, reply.stderr, reply.code or 0, **values)


def probe_help(cli: ScratchCli, notes: Notes, known: Json) -> None:
    """`known` has the flags and commands of other builds, which this one may only be hiding."""
    reply = cli.run("--help")
    name, listed = listings.program(reply.stdout), listings.options(reply.stdout)
    if not (name and listed):
        raise CliTrouble(f"--help lists no options; {reply.complaint}")
    notes.quirks["help-name"] = name[0]
    notes.options = _described(listed, known["options"])
    notes.commands = _described(listings.commands(reply.stdout), known["commands"])
    _probe_hidden_flags(cli, notes, known["options"])
    _probe_commands(cli, notes, known["commands"])


def _probe_commands(cli: ScratchCli, notes: Notes, known: Json) -> None:
    """Asks each command for its help, unless it is listed as having no options."""
    plain = {name for name, entry in notes.commands.items() if "[options]" not in entry["usage"]}
    for command in sorted({*known, *notes.commands} - plain):
        reply = cli.run(command, "--help")
        entry, usual = notes.commands.get(command), known.get(command, {})
        # For a word that is no command, the help is the program's own.
        if command in listings.spellings(" ".join(listings.program(reply.stdout)[1:])):
            entry = entry or {"usage": command, "hidden_about": usual.get("hidden_about", command)}
            if options := listings.options(reply.stdout):
                entry["options"] = _described(options, usual.get("options", {}))
        notes.commands[command] = entry


def _described(table: Json, known: Json) -> Json:
    """The fake's help needs a description, and Cursor's own is not ours to copy."""
    return {
        name: entry | {"about": known.get(name, {}).get("about", "Not described")}
        for name, entry in table.items()
    }


def _probe_hidden_flags(cli: ScratchCli, notes: Notes, known: Json) -> None:
    """The CLI names the first flag that it does not know, and the last one here is made up."""
    asked = {flag: known[flag] for flag in sorted(known) if flag not in notes.options}
    while asked:
        argv = []
        for flag, entry in asked.items():
            takes_value = listings.placeholder(entry.get("usage", "")).startswith("<")
            argv += [flag, *entry.get("choices", ["1"])[:takes_value]]
        said = cli.run(*argv, NO_FLAG).stderr
        named = next(iter(re.findall(UNKNOWN_FLAG, said)), None)
        if named == NO_FLAG:
            notes.options |= {flag: {"usage": asked[flag].get("usage", flag)} for flag in asked}
            return
        if named not in asked:
            notes.doubtful = list(asked)
            for flag in asked:
                cause = f"it is not in --help, and trying it gave only: {said.strip()}"
                notes.lose(uses.flag(flag), cause)
            return
        notes.options[named] = None
        del asked[named]


def probe_signed_out(cli: ScratchCli, notes: Notes) -> None:
    name = Path(cli.command[0]).name
    note_refusal(notes, cli.run(NO_FLAG), uses.ANY, "unknown-option", flag=NO_FLAG)
    if notes.commands.get("models"):
        reply = cli.run("models")
        if read_models(reply.stdout).names:
            notes.lose(uses.command("models"), "the CLI is signed in with no credential given")
            return
        note_refusal(notes, reply, uses.command("models"), "signed-out-models", name=name)
        notes.quirks["signed-out-models-fails"] = not reply.stdout.strip()
    if notes.has("--print"):  # With no prompt, it cannot start a turn.
        note_refusal(notes, cli.run("--print"), uses.PRINT, "signed-out", name=name)
    if notes.commands.get("status"):
        reply = cli.run("status")
        notes.shapes.values[uses.command("status").fact("exit status when signed out")] = reply.code
        spinner, text = split_spinner(reply.stdout)
        notes.message("status-spinner", spinner)
        notes.message("status-signed-out", text, name=name)
    for command in ("status", "about"):
        if "--format" in (notes.commands.get(command) or {}).get("options", {}):
            use = uses.flag("--format", command)
            notes.abilities[use.fact("gives JSON")] = False
            with suppress(ValueError, RecursionError):
                answer = json.loads(cli.run(command, "--format", "json").stdout)
                notes.shapes.add(use.fact("JSON when signed out"), answer)
                notes.abilities[use.fact("gives JSON")] = True


def probe_models(cli: ScratchCli, notes: Notes) -> None:
    argv = ["models"] if notes.commands.get("models") else notes.if_known("--list-models")
    if not argv:
        return
    models = cli.models(*argv)
    place = cli.place(signed_in=True)
    if notes.has("--list-models"):
        names = read_models(cli.run("--list-models", place=place).stdout).names
        fact = uses.flag("--list-models").fact("lists the models")
        notes.check(fact, names.keys() == models.names.keys(), f"it lists {len(names)}")
    if notes.commands.get("create-chat"):
        said = cli.run("create-chat", place=place).stdout.strip()
        fact = uses.command("create-chat").fact("prints an id")
        notes.check(fact, bool(re.fullmatch(CHAT_ID, said)), f"it printed: {said}")
    notes.models = {"default": models.default, "listed": models.names}
    notes.message("models-spinner", models.spinner)
    if models.tip:
        notes.message("models-tip", models.tip)
    if models.gap:
        notes.quirks["model-marker-gap"] = models.gap
