import anyio
import pytest

from reference_backend import Account, Target, broadcast
from reference_backend.command.broadcast import side_by_side

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("transport", ["print", "acp"])
async def test_models_and_accounts_run_at_once(fake, workspace, transport):
    steps = ["hold", {"say": "Hello"}]
    fake.script({"keys": {"work": "the-work-key"}, "turns": [{"when": "hi", "steps": steps}]})
    targets = ["composer-2.5", Target(account=Account("work", "the-work-key"))]

    async def release_once_both_wait():
        await anyio.to_thread.run_sync(fake.wait_for, "hold", 2)
        fake.release()
        await first.wait()
        fake.release()

    first = anyio.Event()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(release_once_both_wait)
        results = await broadcast(
            "hi",
            targets,
            model="gpt-5.2",
            workspace=workspace,
            transport=transport,
            on_result=lambda *_: first.set(),
        )
    assert [(name, result.text) for name, result in results.items()] == [
        ("composer-2.5", "Hello"),
        ("@work", "Hello"),
    ]
    ran = {turn["account"]: turn["model"] for turn in fake.turns()}
    assert ran == {"user": "composer-2.5", "work": "gpt-5.2"}


@pytest.mark.parametrize(("options", "edited"), [({}, False), ({"read_only": False}, True)])
async def test_edits_need_to_be_asked_for(script, workspace, options, edited):
    script([{"write": {"path": "a.txt", "text": "a"}}])
    assert (await broadcast("hi", ["auto"], workspace=workspace, **options))["auto"].ok
    assert (workspace / "a.txt").exists() is edited


@pytest.mark.parametrize(
    "targets", [[], "auto", 5, [5], [""], ["a", Target("a")], list("abcdefghijklmnopq")]
)
async def test_a_bad_list_of_targets_asks_nobody(fake, workspace, targets):
    with pytest.raises(ValueError, match="target"):
        await broadcast("hi", targets, workspace=workspace)
    assert not fake.calls()


def test_columns_wrap_by_cells_and_go_below_when_they_must():
    texts = {"a": "字" * 13, "b": "one two three four five six\n  seven", "c": "x" * 25}
    assert side_by_side(texts, 51).splitlines() == [
        f"{'a':24} | b",
        f"{'-' * 24} | {'-' * 24}",
        f"{'字' * 12} | one two three four five",
        f"字{'':22} | six",
        f"{'':24} |   seven",
        "",
        "c",
        "-" * 24,
        "x" * 24,
        "x",
    ]
