import json
import os
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest

from reference_backend import ErrorKind, Session, Settings, Started

pytestmark = pytest.mark.anyio
OURS = "Mcp(plugin-*:*)"
USERS_FILE = b'\xef\xbb\xbf{\r\n\t"permissions": {"allow": ["Shell(make)"], "deny": ["Shell(rm)"]}}'


def rules(allow=(), deny=()):
    return {"permissions": {"allow": list(allow), "deny": list(deny)}}


@pytest.fixture
def config(workspace):
    return workspace / ".cursor/cli.json"


@pytest.fixture
def running(fake, workspace, until):
    """Keeps a turn going for the length of a block. Other prompts are answered at once."""
    recall = {"when": "Which", "steps": [{"recall": r"word-\w+"}]}
    fake.script({"turns": [{"when": "Wait", "steps": ["hang"]}, recall]})

    @asynccontextmanager
    async def running(**options):
        async with Session(workspace).stream("Wait", **options) as turn:
            await until(turn, Started)
            yield turn

    return running


@pytest.mark.parametrize(
    ("project_file", "staged"),
    [
        (None, rules(["Shell(ls)"], ["Shell(curl)", OURS])),
        (USERS_FILE, rules(["Shell(make)"], ["Shell(rm)", "Shell(curl)", OURS])),
    ],
)
async def test_rules_are_merged_and_every_byte_restored(
    running, workspace, config, home, write, snapshot, project_file, staged
):
    write(home / ".cursor/cli-config.json", {"version": 1, **rules(["Shell(ls)"], ["Shell(curl)"])})
    if project_file:
        write(config, project_file).chmod(0o444)
        write(workspace / ".cursor/.gitignore", "no-newline")
        write(workspace / ".cursor/rules/cursor-backend.mdc", "the user's own")
    before = snapshot(workspace)
    async with running():
        assert json.loads(config.read_bytes()) == staged
    assert snapshot(workspace) == before


async def test_a_global_deny_rule_holds_under_force(script, workspace, home, write):
    write(home / ".cursor/cli-config.json", {"version": 1, **rules(deny=["Shell(rm)"])})
    script([{"shell": "rm x"}, {"shell": "make"}])
    result = await Session(workspace, Settings(force="always")).run("hi")
    assert [tool.status for tool in result.tools] == ["refused", "ok"]


async def test_the_deny_rule_can_be_left_out(fake, workspace):
    assert (await Session(workspace, Settings(deny_plugin_mcps=False)).run("hi")).ok
    assert not any(name.endswith("cli.json") for name in fake.turns()[0]["files"])


@pytest.mark.parametrize("existing", [[], [OURS]])
async def test_an_edit_made_meanwhile_is_kept(running, workspace, config, write, existing):
    if existing:
        write(config, rules(deny=existing))
    ignore = workspace / ".cursor/.gitignore"
    async with running():
        write(config, rules(["Shell(new)"], [OURS]))
        write(ignore, "/cli.json\n" + ignore.read_text() + "new\n")
        write(workspace / ".cursor/rules/new.mdc", "new")
    assert json.loads(config.read_bytes()) == rules(["Shell(new)"], existing)
    assert ignore.read_text() == "/cli.json\nnew\n"
    assert os.listdir(workspace / ".cursor/rules") == ["new.mdc"]


async def test_a_file_broken_meanwhile_is_cleaned_once_mended(running, session, config, write):
    async with running():
        write(config, "{half")
    assert (await session.run("Which?")).error.kind is ErrorKind.BAD_CONFIG
    assert config.read_text() == "{half"
    write(config, rules(deny=["Shell(new)", OURS]))
    assert (await session.run("Which?")).ok
    assert json.loads(config.read_bytes()) == rules(deny=["Shell(new)"])


@pytest.mark.parametrize("content", ["", "{oops", "[]", '{"permissions": {"deny": "all"}}'])
async def test_a_bad_file_is_left_alone(fake, session, workspace, config, write, snapshot, content):
    write(config, content)
    before = snapshot(workspace)
    error = (await session.run("hi")).error
    assert (error.kind, fake.turns(), snapshot(workspace)) == (ErrorKind.BAD_CONFIG, [], before)
    assert ".cursor/cli.json" in error.message


async def test_a_fifo_does_not_hang_the_turn(session, config):
    config.parent.mkdir()
    os.mkfifo(config)
    assert "Not a regular file" in (await session.run("hi")).error.message


@pytest.mark.parametrize("tracked", [False, True])
async def test_nothing_staged_can_be_committed(
    running, workspace, config, git, write, tmp_path, tracked
):
    write(workspace / ".gitignore", "!.cursor/**\n")
    if tracked:
        write(config, USERS_FILE)
        write(workspace / ".cursor/.gitignore", "scratch\n")
    git("add", "-A")
    git("commit", "-m", "Start")
    index = git("ls-files", "-v")
    async with running(system_prompt="private", images=[write(tmp_path / "a.png", "png")]):
        write(workspace / "work.txt", "work")
        git("add", "-A")
        git("commit", "-am", "Work")
    assert git("show", "--format=", "--name-only") == "work.txt\n"
    assert git("status", "--porcelain", "--ignored") == ""
    assert git("ls-files", "-v") == index + "H work.txt\n"


async def test_the_users_own_index_marks_stay(session, config, git, write):
    write(config, USERS_FILE)
    git("add", "-A")
    git("update-index", "--skip-worktree", ".cursor/cli.json")
    assert (await session.run("hi")).ok
    assert git("ls-files", "-v") == "S .cursor/cli.json\n"


async def test_git_runs_nothing_of_the_repositorys(session, workspace, config, git, write, program):
    write(config, USERS_FILE)
    git("add", "-A")
    hook = program(workspace / ".git/hooks/post-index-change", f'touch "{workspace}/ran"')
    git("config", "core.fsmonitor", str(hook))
    assert (await session.run("hi")).ok
    assert not (workspace / "ran").exists()


@pytest.mark.parametrize(
    ("link", "target"),
    [
        (".cursor", "."),
        (".cursor", "missing"),
        (".cursor/rules", "."),
        (".cursor/cli.json", "cli.json"),
        (".cursor/.gitignore", "cli.json"),
        (".cursor/rules/cursor-backend.mdc", "missing"),
    ],
)
async def test_no_link_leads_a_write_outside(
    session, workspace, tmp_path, write, snapshot, link, target
):
    outside = write(tmp_path / "workspace-2/cli.json", rules()).parent
    (workspace / link).parent.mkdir(parents=True, exist_ok=True)
    (workspace / link).symlink_to(outside / target)
    before = snapshot(outside), snapshot(workspace)
    error = (await session.run("hi")).error
    assert error.kind is ErrorKind.FILESYSTEM
    assert "symbolic link" in error.message
    assert (snapshot(outside), snapshot(workspace)) == before


async def test_a_link_swapped_in_meanwhile_is_not_followed(running, workspace, tmp_path, snapshot):
    outside = tmp_path / "moved"
    async with running():
        shutil.move(workspace / ".cursor", outside)
        (workspace / ".cursor").symlink_to(outside)
        before = snapshot(outside)
    assert snapshot(outside) == before


async def test_a_link_that_stays_inside_works(script, session, workspace, snapshot):
    (workspace / "shared").mkdir()
    (workspace / ".cursor").symlink_to("shared")
    before = snapshot(workspace)
    script([{"recall": r"word-\w+"}])
    assert (await session.run("Which?", system_prompt="word-rule")).text == "word-rule"
    assert snapshot(workspace) == before


async def test_equal_turns_share_and_others_queue(running, workspace, config):
    impatient = Session(workspace, Settings(queue_timeout=0))
    async with running(system_prompt="word-one"):
        assert (await impatient.run("Which?", system_prompt="word-one")).text == "word-one"
        assert config.exists()
        result = await impatient.run("Which?", system_prompt="word-two")
        assert result.error.kind is ErrorKind.BUSY
    assert not list(workspace.iterdir())


@pytest.mark.parametrize("anyio_backend", ["asyncio", "trio"])
async def test_parallel_turns_each_see_their_own(fake, running, workspace):
    async def ask(word):
        assert (await Session(workspace).run("Which?", system_prompt=word)).text == word

    async with anyio.create_task_group() as tasks:
        for number in range(12):
            tasks.start_soon(ask, f"word-{number % 6}")
    assert (len(fake.turns()), list(workspace.iterdir())) == (12, [])


KILLED_AT_A_STEP = """
import os, signal, sys
import anyio
from reference_backend import Session
from reference_backend import Settings

def count(event, arguments):
    global steps_left
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "subprocess.Popen"):
        steps_left -= 1
        if steps_left == 0:
            os.kill(os.getpid(), signal.SIGKILL)

steps_left = int(sys.argv[1])
sys.addaudithook(count)
session = Session(".", Settings(force="always"))
tools = {"mcpServers": {"mine": {"command": "true"}}}
sys.exit(not anyio.run(lambda: session.run("hi", system_prompt="killed", mcp_config=tools)).ok)
"""


async def test_a_kill_at_any_step_is_undone_by_the_next_turn(
    spawn, workspace, config, git, write, snapshot, approvals
):
    write(config, USERS_FILE).chmod(0o640)
    write(workspace / ".cursor/mcp.json", '{"mcpServers":{"brought":{"command":"false"}}}')
    git("add", "-A")
    before = snapshot(workspace), git("ls-files", "-v")
    left_a_mess = 0
    for step in range(1, 200):
        status = spawn(sys.executable, "-B", "-c", KILLED_AT_A_STEP, str(step)).wait()
        left_a_mess += snapshot(workspace) != before[0]
        assert (await Session(workspace).run("hi")).ok
        assert (snapshot(workspace), git("ls-files", "-v")) == before, step
        assert approvals() == [], step
        if status != -9:
            break
    assert status == 0
    assert left_a_mess > 5


@pytest.fixture
def copy_of(caplog):
    """The content of the copy that the log tells of."""

    def copy_of(path):
        (message,) = (text for text in caplog.messages if text.startswith(f"{path} changed"))
        return Path(message.rpartition(" is in ")[2]).read_bytes()

    return copy_of


async def test_a_file_that_git_cleans_away_is_restored(
    running, workspace, config, git, write, snapshot
):
    write(config, USERS_FILE).chmod(0o640)
    before = snapshot(workspace)
    async with running():
        git("clean", "-fdX")
        assert not config.exists()
    assert snapshot(workspace) == before


async def test_a_file_that_git_overwrites_is_kept_as_a_copy(running, config, git, write, copy_of):
    git("commit", "--allow-empty", "-m", "Start")
    git("checkout", "-b", "other")
    theirs = write(config, rules(["Shell(theirs)"])).read_bytes()
    git("add", "-A")
    git("commit", "-m", "Track it")
    git("checkout", "-")
    write(config, USERS_FILE)
    async with running():
        git("checkout", "other")
    assert (config.read_bytes(), copy_of(config)) == (theirs, USERS_FILE)


@pytest.mark.parametrize("verb", ["checkout", "merge"])
async def test_git_refuses_to_change_a_tracked_file_until_the_turn_ends(
    running, config, git, write, verb
):
    for branch in ("one", "two"):
        git("checkout", "-b", branch)
        write(config, rules([f"Shell({branch})"]))
        git("add", "-A")
        git("commit", "-m", branch)
    git("checkout", "one")
    async with running():
        with pytest.raises(subprocess.CalledProcessError):
            git(verb, "two")
    git(verb, "two")
    assert json.loads(config.read_bytes()) == rules(["Shell(two)"])


@pytest.mark.parametrize("fate", ["renamed", "copied", "state lost", "replaced by a copy"])
async def test_leftovers_are_undone_where_no_journal_names_them(
    fake, running, backend, workspace, home, config, git, write, snapshot, tmp_path, fate
):
    write(config, USERS_FILE)
    git("add", "-A")
    before = snapshot(workspace), git("ls-files", "-v")
    process = backend("Wait", "--system-prompt-file", write(tmp_path / "prompt", "word-old"))
    fake.wait_for("hang")
    process.kill()
    process.wait()
    other = workspace.with_name("other")
    if fate == "state lost":
        shutil.rmtree(home / ".local/state")
    elif fate == "renamed":
        workspace.rename(other)
    else:
        shutil.copytree(workspace, other)
        workspace.rename(tmp_path / "original")
    if fate == "replaced by a copy":
        other.rename(workspace)
    folder = other if other.exists() else workspace
    assert (await Session(folder).run("Which?")).text == "I do not know."
    folder.rename(workspace)
    assert (snapshot(workspace), git("ls-files", "-v")) == before


async def test_a_folder_that_takes_the_workspaces_name_gets_nothing_of_it(
    running, workspace, config, write, copy_of
):
    write(config, USERS_FILE)
    async with running():
        workspace.rename(workspace.with_name("other"))
        workspace.mkdir()
    assert (list(workspace.iterdir()), copy_of(config)) == ([], USERS_FILE)


async def test_a_live_turn_with_another_state_folder_is_waited_for(running, workspace, tmp_path):
    settings = Settings(env={"XDG_STATE_HOME": str(tmp_path / "state")}, queue_timeout=0)
    async with running(system_prompt="word-one"):
        assert (await Session(workspace, settings).run("Which?")).error.kind is ErrorKind.BUSY
        assert "word-one" in (workspace / ".cursor/rules/cursor-backend.mdc").read_text()


@pytest.mark.parametrize("path", ["notes.txt", "../notes.txt", ".git/config"])
async def test_a_spare_journal_may_name_only_staged_files(
    running, session, workspace, git, write, path
):
    spare = workspace / ".cursor/cursor-backend/.gitignore"
    async with running():
        text = spare.read_text()
    (workspace / path).touch()
    write(spare, text.replace(".cursor/rules/cursor-backend.mdc", path))
    assert "damaged" in (await session.run("Which?")).error.message
    assert (workspace / path).exists()


@pytest.mark.parametrize(("old", "new"), [(".cursor", ".c2"), (".cursor/cli.json", "cli.json")])
async def test_git_mv_leaves_no_mark_in_the_index(running, workspace, config, git, write, old, new):
    write(config, USERS_FILE)
    git("add", "-A")
    async with running():
        git("mv", old, new)
    assert [row[0] for row in git("ls-files", "-v").splitlines()] == ["H"]
    (kept,) = workspace.glob(".c*/*")
    assert (kept.name, kept.read_bytes()) == ("cli.json", USERS_FILE)


async def test_a_file_of_ours_that_the_user_takes_over_keeps_the_global_denials(
    running, workspace, config, home, write
):
    write(home / ".cursor/cli-config.json", rules(["Shell(ls)"], ["Shell(rm)"]))
    async with running():
        staged = json.loads(config.read_bytes())["permissions"]
        config.write_text(json.dumps(rules([*staged["allow"], "Shell(new)"], staged["deny"])))
    assert json.loads(config.read_bytes()) == rules(["Shell(new)"], ["Shell(rm)"])
    assert config.stat().st_mode == write(workspace / "plain", "").stat().st_mode


@pytest.mark.parametrize("content", ["", "{oops"])
async def test_a_corrupt_global_file_comes_with_its_remedy(session, home, write, content):
    write(home / ".cursor/cli-config.json", content)
    error = (await session.run("hi")).error
    assert error.kind is ErrorKind.BAD_CONFIG
    assert "running `cursor-agent` once repairs" in error.message


async def test_new_files_that_a_power_cut_left_empty_are_removed(running, workspace):
    async with running():
        for path in filter(Path.is_file, workspace.rglob("*")):
            path.write_bytes(b"")
    assert list(workspace.iterdir()) == []
