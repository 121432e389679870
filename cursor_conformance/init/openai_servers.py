"""Finds where an OpenAI-compatible server takes its port, and what it needs to answer."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..run.health import WANTS_A_KEY
from .drafts import Draft, with_words
from .looks import IDLE_SECONDS, look_at
from .trials import Trial, play

GIVEN_PORT = re.compile(
    r"(?i)((?:^|\0)(?:--?[\w-]*\bport[\0=]|(?:\w+_)?port=|(?:--[\w-]+=)?(?:localhost|[\d.]{7,})?:))"
    r"\d{2,5}(?=\0|$)"
)
PORT_FLAG = re.compile(r"(?<![\w-])--?(?:[a-z]+-)*(?:port|listen|bind|addr|address)\b(?!-)")
PORT_VARIABLE = re.compile(r"\b(?:[A-Z][A-Z0-9]*_)+PORT\b")
SOURCES = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
MOST_FILES, MOST_BYTES, MOST_GUESSES = 300, 1 << 20, 4


def with_given_port(draft: Draft) -> Draft:
    """A port that the user gave may be in use, by a copy of the server that runs the real CLI."""
    if (command := _with_placeholder(draft["command"])) != draft["command"]:
        return draft | {"command": command}
    settings = _with_placeholder([f"{name}={value}" for name, value in draft["env"].items()])
    return draft | {"env": dict(setting.split("=", 1) for setting in settings)}


def _with_placeholder(words: list[str]) -> list[str]:
    return GIVEN_PORT.sub(r"\1{port}", "\0".join(words), count=1).split("\0") if words else []


def takes_the_port(draft: Draft, patience: float) -> bool:
    with look_at(draft) as look:
        look.wait(look.ports, patience)
        return look.port in look.ports()


def place_the_port(
    draft: Draft, output: str, usage: Callable[[], str], patience: float = IDLE_SECONDS
) -> Draft | None:
    guesses = _guesses(draft, output, usage)
    return next((guess for guess in guesses if takes_the_port(guess, patience)), None)


def _guesses(draft: Draft, output: str, usage: Callable[[], str]) -> Iterator[Draft]:
    words = draft["command"]
    for index in [i for i, word in enumerate(words) if re.fullmatch(r"\d{4,5}", word)][:2]:
        yield draft | {"command": [*words[:index], "{port}", *words[index + 1 :]]}
    told = f"{output}\n{usage()}"
    flags = sorted({"--port", *PORT_FLAG.findall(told)}, key=lambda f: (f not in told, len(f), f))
    for flag in flags[:MOST_GUESSES]:
        yield with_words(draft, flag, "{port}" if "port" in flag else "127.0.0.1:{port}")
    names = dict.fromkeys(PORT_VARIABLE.findall(f"{told}\n{_source_of(words)}"))
    for name in islice(names, MOST_GUESSES):
        yield draft | {"env": draft["env"] | {name: "{port}"}}
    yield with_words(draft, "{port}")


def _source_of(words: list[str]) -> str:
    """The script that the command names, and its neighbours, which may name a variable."""
    named = [shutil.which(words[0]) or words[0], *words[1:]]
    paths = [Path(word.replace("{here}", os.getcwd())) for word in named]
    scripts = [path.resolve() for path in paths if os.path.isfile(path)]
    scripts = [script for script in scripts if script.suffix in SOURCES][:1]
    folders = [script.parent for script in scripts] or _packages(paths[0], words)
    return "\n".join(map(_start_of, [*scripts, *islice(_sources_in(folders), MOST_FILES)]))


def _packages(program: Path, words: list[str]) -> list[Path]:
    """Where the Python package may be that `-m` names, or that a script from pip imports."""
    names = re.findall(r"(?m)(?:^from |\0-m\0)(\w+)", "\0".join(words) + f"\n{_start_of(program)}")
    prefixes = dict.fromkeys(path.parent.parent for path in (program, program.resolve()))
    installed = [each for path in prefixes for each in path.glob("lib/python*/site-packages")]
    return [folder / name for name in names[:1] for folder in (Path(), Path("src"), *installed)]


def _start_of(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return file.read(MOST_BYTES).decode(errors="replace")
    return ""


def _sources_in(folders: list[Path]) -> Iterator[Path]:
    for top in folders:
        for folder, below, names in os.walk(top):
            below[:] = sorted(n for n in below if n[0] != "." and n not in ("node_modules", "venv"))
            paths = (Path(folder, name) for name in sorted(names) if name.endswith(SOURCES))
            yield from filter(os.path.isfile, paths)


def try_openai(draft: Draft) -> Trial:
    trial = _with_its_replies(draft | {"serves": "openai"})
    for key in _keys_in(draft):
        if WANTS_A_KEY.match(trial.first.error):
            trial = _with_its_replies(trial.draft | {"api_key": key})
    if trial.first.answer and not trial.first.attempts and (model := _own_model(trial.draft)):
        other = _with_its_replies(trial.draft | {"default_model": model})
        trial = max(trial, other, key=lambda each: each.progress)
    if WANTS_A_KEY.match(trial.first.error):
        trial.advice.append("Start it with no key, or with its key as NAME=VALUE or --api-key KEY.")
    return trial


def _with_its_replies(draft: Draft) -> Trial:
    """A server may decline one kind of reply. A kind that it offers and gets wrong must stay."""
    trial = play(draft)
    if trial.works or not trial.first.error.startswith("HTTP 4"):
        return trial
    others = (play(draft | {"replies": [kind]}) for kind in ("streamed", "plain"))
    return next((other for other in others if other.works), trial)


def _keys_in(draft: Draft) -> list[str]:
    words = [*(f"{name}={value}" for name, value in draft["env"].items()), *draft["command"]]
    own = "\0".join(word for word in words if not word.startswith("CURSOR_API_KEY="))
    return re.findall(r"(?i)(?:key|token)[\0=]([!-~]+)(?:\0|$)", own)


def _own_model(draft: Draft) -> str:
    """From the server's own list, and the one that stands for `auto` if there is one."""
    listed = play(draft | {"features": ["models"]}, "probe/models").first.data
    ids = list(listed) if isinstance(listed, dict) and "auto" not in listed else []
    return str(min(ids, key=lambda name: "auto" not in name, default=""))
