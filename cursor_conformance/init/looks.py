"""Starts a command in a scratch folder, to see what it does before its kind is known."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil

from fake_cursor_agent.interface import with_texts

from ..errors import WrongUse
from ..limits import KEPT_STDERR, PastLimit
from ..run.doors import Door, Message, StartError
from ..run.doors.openai import claim_port
from ..run.doors.rpc import Peer
from ..run.doors.server import Failed, Gone
from ..run.scratch import Scratch, temporary_folder
from ..run.suite import PLAIN_TURN
from .drafts import Draft, with_words
from .trials import DEADLINE, built_in, host_of

# A program that has used no CPU for this long is waiting for something.
IDLE_SECONDS = 1.5


class Look(Door):
    def __init__(self, draft: Draft, scratch: Scratch, port: int) -> None:
        host = host_of(with_texts(draft, lambda text: text.replace("{port}", str(port))))
        super().__init__(host, scratch, "print", DEADLINE)
        # What `{port}` stands for.
        self.port = port

    def begin(self, *, piped: bool) -> None:
        if failure := self.set_up():
            raise StartError(failure["error"])
        self.process = self._start(self.host.command, piped=piped, prompt="hello")

    def wait(self, is_over: Callable[[], object], patience: float = IDLE_SECONDS) -> None:
        """Or until the program ends or idles."""
        self.clock.idle_seconds, ended = 0, self.process.ended
        self.clock.wait(
            lambda: bool(is_over()) or ended.is_set() or self.clock.idle_seconds > patience,
            DEADLINE,
            ended.wait,
        )

    def answer(self, peer: Peer, method: str, number: int) -> Message | None:
        """None if there is none yet. An error counts as an empty result."""
        if method in peer.unanswered():
            return None
        try:
            return peer.result(number)
        except Failed:
            return {}
        except (Gone, PastLimit):
            return None

    def ports(self) -> set[int]:
        """Those that the program listens on. Nothing connects to them."""
        found = set()
        for process in self._processes():
            with suppress(psutil.Error):
                sockets = process.net_connections("tcp")
                found |= {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}
        return found

    def prompts(self) -> list[str]:
        return [turn["prompt"] for turn in self._scratch.fake.turns()]

    def output(self) -> str:
        with self.process.stdout_path.open("rb") as file:
            return f"{file.read(KEPT_STDERR).decode(errors='replace')}\n{self.stderr()}"


@contextmanager
def look_at(draft: Draft, *, piped: bool = False) -> Iterator[Look]:
    with ExitStack() as stack:
        scratch = Scratch(temporary_folder(stack), built_in(PLAIN_TURN), None, stack)
        scratch.script(scratch.scenario.turns[0])
        look = Look(draft, scratch, stack.enter_context(claim_port()).getsockname()[1])
        stack.callback(scratch.fake.stop)
        stack.callback(look.kill)
        try:
            look.begin(piped=piped)
        except StartError as error:
            raise WrongUse(str(error)) from None
        yield look


def help_of(draft: Draft) -> str:
    """What the command prints for `--help`, put where its options go."""
    words = draft["command"]
    options = words[: words.index("--")] if "--" in words[1:] else words
    bare = draft | {"command": [word for word in options if word != "{prompt}"]}
    with look_at(with_words(bare, "--help")) as look:
        look.wait(look.ports)
        return look.output()
