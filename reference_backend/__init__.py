"""A host for Cursor's CLI, on asyncio or trio. Start with `Session`, or with `blocking`."""

from importlib import import_module

# A name is imported when it is first used, since a short turn takes less time than importing them
# all. Type checkers read `__init__.pyi`.
_NAMES = {
    "broadcasting": "Target broadcast",
    "chat_state": "ChatState Message ToolRun",
    "choices": "Mode Thinking Force TransportName",
    "config.accounts": "Account",
    "errors": "ErrorKind TurnError",
    "events": (
        "Ended Event PermissionAnswered PermissionRequested PlanProposed Prompted Question "
        "QuestionsAsked Started TextDelta ThoughtDelta Todo TodosUpdated ToolFinished "
        "ToolStarted ToolStatus"
    ),
    "media.description": "Description describe",
    "models.advertised": "Model",
    "plan_usage": "PlanUsage read_plan_usage",
    "probes.doctor": "Diagnosis Finding diagnose",
    "probes.inspection": "Inspection inspect_cli",
    "probes.model_list": "ModelList list_models",
    "probes.status": "Status read_status",
    "request": "McpConfig TurnOptions",
    "result": "Result Usage",
    "session": "Session Turn",
    "settings": "Settings",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
