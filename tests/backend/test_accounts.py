import stat

import pytest

from reference_backend import ErrorKind, Session, Settings
from reference_backend.config.accounts import Account

pytestmark = pytest.mark.anyio
KEYS = {"work": "key-of-work", "play": "key-of-play"}
WORK, PLAY = (Account(*pair) for pair in KEYS.items())


@pytest.mark.parametrize("transport", ["print", "acp"])
@pytest.mark.parametrize("precedence", ["key", "login"])
async def test_the_right_account_runs_and_the_login_stays(
    fake, workspace, home, write, monkeypatch, transport, precedence
):
    fake.script({"keys": KEYS, "precedence": precedence, "stores_keys": True})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    login = write(home / "xdg/cursor/auth.json", {"accessToken": "the-users-token"})
    before = login.read_bytes()
    for account in (WORK, PLAY, Account("work", PLAY.api_key), WORK, None):
        assert (
            await Session(workspace, Settings(account=account), transport=transport).run("hi")
        ).ok
    assert [turn["account"] for turn in fake.turns()] == ["work", "play", "play", "work", "user"]
    assert login.read_bytes() == before
    assert not any("key-of" in word or "api-key" in word for c in fake.calls() for word in c.argv)
    folder = home / ".local/state/cursor-backend/accounts/work"
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert len(list(folder.rglob("auth.json"))) == 1


async def test_the_users_deny_rules_hold(script, workspace, home, write):
    write(home / ".cursor/cli-config.json", {"permissions": {"allow": [], "deny": ["Shell(rm)"]}})
    script([{"shell": "rm x"}, {"shell": "make"}])
    settings = Settings(account=WORK, force="always", deny_plugin_mcps=False)
    result = await Session(workspace, settings).run("hi")
    assert [tool.status for tool in result.tools] == ["refused", "ok"]


@pytest.mark.parametrize("transport", ["print", "acp"])
async def test_chats_are_per_account(script, workspace, transport):
    script([{"say": "noted"}], [{"recall": r"word-\w+"}])

    async def run(account, prompt, resume=None):
        settings = Settings(account=account)
        return await Session(workspace, settings, resume=resume, transport=transport).run(prompt)

    chat = (await run(WORK, "word-work")).session
    for other in (PLAY, None):
        assert (await run(other, "Which?", chat)).error.kind is ErrorKind.CHAT_NOT_FOUND
    assert (await run(WORK, "Which?", chat)).text == "word-work"


async def test_the_model_cache_is_per_account(fake, workspace):
    fake.script({"keys": KEYS, "stores_keys": True})
    asked = []
    for account in (WORK, PLAY, None, WORK, PLAY, Account("work", PLAY.api_key)):
        assert (await Session(workspace, Settings(account=account)).run("hi")).ok
        asked.append([call.argv for call in fake.calls()].count(["models"]))
    assert asked == [1, 2, 3, 3, 3, 4]


async def test_named_accounts_get_only_their_own_key(
    fake, workspace, config_file, write, monkeypatch
):
    fake.script({"keys": KEYS})
    monkeypatch.setenv("OF_WORK", KEYS["work"])
    write(config_file.with_name("play.key"), f"\ufeff{KEYS['play']}\r\n")
    accounts = {"work": {"apiKeyEnv": "OF_WORK"}, "play": {"apiKeyFile": "play.key"}}
    write(config_file, {"accounts": accounts})
    for name in ("work", "play", None):
        assert (await Session(workspace, Settings(account=name)).run("hi")).ok
    assert [turn["account"] for turn in fake.turns()] == ["work", "play", "user"]
    assert not any("OF_WORK" in call.env for call in fake.calls())


async def test_commands_keep_the_git_identity_and_messages_hide_the_key(
    workspace, home, write, program
):
    write(home / ".gitconfig", "[user]\nname = Ada\n")
    write(home / ".config/git/config", "[user]\nemail = ada@example.invalid\n")
    body = 'echo $(git config user.name) $(git config user.email) "$CURSOR_API_KEY" >&2; exit 1'
    program(home / ".local/bin/cursor-agent", body)
    error = (await Session(workspace, Settings(account=WORK)).run("hi")).error
    assert error.message.endswith("Ada ada@example.invalid [redacted]")


@pytest.mark.parametrize(
    ("name", "key"), [("", "k"), ("..", "k"), ("a/b", "k"), ("a\n", "k"), ("a", ""), ("a", "k k")]
)
def test_a_bad_name_or_key_is_refused(name, key):
    with pytest.raises(ValueError, match=r"account's name|API key"):
        Account(name, key)


def test_no_repr_shows_the_key():
    settings = Settings(account=WORK).resolved()
    assert WORK.api_key not in f"{settings!r} {settings.environment()!r}"
