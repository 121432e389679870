"""How the user and the project set the CLI up: `cli-config.json`, `cli.json` and plugins."""

from __future__ import annotations

import json
import os

from . import TYPE_CHECKING, Json, compact, indented, object_at
from .files import optional_object, read_object, read_text, replace_file
from .home import down_to, is_inside, repository_root

if TYPE_CHECKING:
    from .cli import Cli

DEFAULTS: Json = {
    "version": 1,
    "editor": {"vimMode": False},
    "permissions": {"allow": ["Shell(ls)"], "deny": []},
    "approvalMode": "allowlist",
    "sandbox": {"mode": "disabled"},
}
PROJECT_FILE = {"permissions?": {"allow": [str], "deny": [str]}}
MANIFESTS = (".cursor-plugin/plugin.json", ".claude-plugin/plugin.json")


class UserSettings:
    def __init__(self, cli: Cli) -> None:
        self._path = cli.home.config("cli-config.json")
        self._stored: Json = {}
        try:
            self._stored = read_object(self._path)
        except FileNotFoundError:
            pass
        except ValueError:
            os.replace(self._path, self._path + ".bad")
        is_regenerated = cli.quirk("config-needs-version") and self._stored.get("version") != 1
        self.values = {} if is_regenerated else dict(self._stored)
        for key, default in DEFAULTS.items():
            if not isinstance(self.values.get(key), type(default)):
                self.values[key] = default

    @property
    def model(self) -> str | None:
        """By its id in print mode. Auto is stored as `default`."""
        saved = object_at(self.values, "model").get("modelId")
        return "auto" if saved == "default" else saved if isinstance(saved, str) else None

    def allow(self, rule: str) -> None:
        rules = self.values["permissions"]
        self.values["permissions"] = rules | {"allow": [*listed_rules(rules, "allow"), rule]}
        self.save(None)

    def save(self, model: str | None) -> None:
        if model and model != self.model:
            stored = "default" if model == "auto" else model
            self.values["model"] = {"modelId": stored, "displayModelId": model}
        if self.values != self._stored:
            replace_file(self._path, indented(self.values) + "\n")


def project_permissions(cli: Cli, options: Json, workspace: str) -> Json | None:
    """Each `cli.json` from the git root down is read, and its lists replace those before it."""
    if "--disable-project-configs" in options:
        return None
    root = repository_root(workspace)
    folders = [folder for folder in down_to(workspace) if is_inside(folder, root)]
    layers = [_project_file(cli, cli.home.dot_cursor(folder, "cli.json")) for folder in folders]
    return next(filter(None, reversed(layers)), None)


def listed_rules(permissions: Json, side: str) -> list[str]:
    """Only a project's `cli.json` is checked, so any other file may hold anything here."""
    rules = permissions.get(side)
    return list(map(str, rules)) if isinstance(rules, list) else []


def claude_rules(workspace: str, side: str) -> list[str]:
    """Those of the project's `.claude/settings.json`. They are added, and replace nothing."""
    added = object_at(optional_object(f"{workspace}/.claude/settings.json"), "permissions")
    return [rule.replace("Bash(", "Shell(", 1) for rule in listed_rules(added, side)]


def sandbox_policy(cli: Cli, workspace: str) -> Json:
    """The project's `sandbox.json` overrides the user's."""
    user, project = (
        optional_object(cli.home.dot_cursor(folder, "sandbox.json"))
        for folder in (cli.home.root, workspace)
    )
    return user | project


def plugin_folders(cli: Cli, options: Json, *, over_acp: bool = False) -> list[str]:
    """The user's, and in print mode those of `--plugin-dir`. One that fails is silently absent."""
    fault = cli.script.get("plugins")
    if fault == "forbidden" or (fault == "slow-once" and cli.count("plugin-lookups") == 1):
        return []
    installed = cli.home.dot_cursor(cli.home.root, "plugins/local")
    names = sorted(os.listdir(installed)) if os.path.isdir(installed) else []
    given = () if over_acp else map(os.path.abspath, options.get("--plugin-dir", ()))
    return [*(f"{installed}/{name}" for name in names), *filter(_has_manifest, given)]


def server_name(folder: str, server: str) -> str:
    return f"plugin-{os.path.basename(os.path.abspath(folder))}-{server}"


def _has_manifest(folder: str) -> bool:
    return any(optional_object(f"{folder}/{name}").get("name") for name in MANIFESTS)


def _project_file(cli: Cli, path: str) -> Json | None:
    try:
        # Parsed as text, so that a byte order mark fails here as it does in JavaScript.
        config = json.loads(read_text(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise cli.refusal("unreadable-project-config", path=path, cause=error) from None
    if isinstance(config, dict) and not cli.quirk("strict-project-config"):
        config = {key: config[key] for key in config if key == "permissions"}
    if problems := _problems(config):
        raise cli.refusal("bad-project-config", path=path, problems=compact(problems))
    permissions: Json | None = config.get("permissions")
    return permissions


def _problems(config: object) -> list[Json]:
    from .shapes import mismatches

    problems = [_wrong_type(*each) for each in mismatches(config, PROJECT_FILE, {})]
    if extra := [key for key in object_at(config) if key != "permissions"]:
        message = "Unrecognized key(s) in object: " + ", ".join(f"'{key}'" for key in extra)
        problems.append(
            {"code": "unrecognized_keys", "keys": extra, "path": [], "message": message}
        )
    return problems


def _wrong_type(path: list[object], expected: str, received: str) -> Json:
    is_missing = received == "undefined"
    return {
        "code": "invalid_type",
        "expected": expected,
        "received": received,
        "path": path,
        "message": "Required" if is_missing else f"Expected {expected}, received {received}",
    }
