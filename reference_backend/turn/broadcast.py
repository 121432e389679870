"""One prompt to several models or accounts at once."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, Unpack

from ..config.accounts import Account
from ..config.options import TransportName
from ..files import workspace_folder
from ..session import Session
from ..settings import Settings
from ..tasks import task_group
from .progress import Result
from .request import TurnOptions, is_list

MOST_TARGETS = 16


@dataclass(frozen=True, slots=True)
class Target:
    """Who is asked. What is left out comes from the broadcast's own options and settings."""

    model: str | None = None
    account: Account | str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """`MODEL`, `MODEL@ACCOUNT` or `@ACCOUNT`."""
        model, at, account = text.partition("@")
        if not (account if at else model):
            raise ValueError(f"a target is MODEL, MODEL@ACCOUNT or @ACCOUNT, not {text!r}")
        return cls(model or None, account or None)

    def __str__(self) -> str:
        account = self.account.name if isinstance(self.account, Account) else self.account
        return f"{self.model or ''}@{account}" if account else self.model or "default"


def named_targets(targets: Sequence[str | Target]) -> Mapping[str, Target]:
    """Raises `ValueError` for a list that cannot be asked."""
    if not (is_list(targets) and 0 < len(targets) <= MOST_TARGETS):
        raise ValueError(f"a broadcast takes a list of 1 to {MOST_TARGETS} targets")
    named: dict[str, Target] = {}
    for given in targets:
        target = Target.parse(given) if isinstance(given, str) else given
        if not isinstance(target, Target):
            raise ValueError(f"a target is a string or a Target, not {type(given).__name__}")
        if str(target) in named:
            raise ValueError(f"the target {str(target)!r} is named twice")
        named[str(target)] = target
    return named


async def broadcast(
    prompt: str,
    targets: Sequence[str | Target],
    *,
    workspace: str | os.PathLike[str] = ".",
    settings: Settings | None = None,
    transport: TransportName = "print",
    on_result: Callable[[str, Result], None] | None = None,
    **options: Unpack[TurnOptions],
) -> dict[str, Result]:
    """Each target's result, in the order given. The turns are read-only unless you say not."""
    named = named_targets(targets)
    folder = workspace_folder(workspace)
    shared = settings or Settings()
    options.setdefault("read_only", True)
    results = {}

    async def ask(name: str, target: Target) -> None:
        own = replace(shared, account=target.account) if target.account else shared
        turn: TurnOptions = {**options, "model": target.model or options.get("model")}
        results[name] = await Session(folder, own, transport=transport).run(prompt, **turn)
        if on_result:
            on_result(name, results[name])

    async with task_group() as tasks:
        for name, target in named.items():
            tasks.start_soon(ask, name, target)
    return {name: results[name] for name in named}
