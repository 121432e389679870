"""Shows a to-do list."""

from __future__ import annotations

from .. import Json, now_ms
from . import ToolCall, unless_empty

STATUS_PREFIX = "TODO_STATUS_"


class Call(ToolCall):
    short_form = "todos"
    print_name = "updateTodosToolCall"
    acp_title, acp_name, acp_input = "Update TODOs", "updateTodos", "later"

    def print_args(self) -> Json:
        return {"todos": print_todos(self.args["todos"]), "merge": self.args.get("merge", False)}

    def print_success(self) -> Json:
        todos, is_merge = self.print_args().values()
        return {"todos": todos, "totalCount": len(todos), "wasMerge": is_merge}

    def acp_refinement(self) -> Json:
        todos = print_todos(self.args["todos"])
        title = f"{self.acp_title}: {', '.join(todo['content'] for todo in todos)}"
        return {"title": title, "rawInput": {"_toolName": self.acp_name, "todos": todos}}

    def acp_success(self) -> Json:
        return {}

    def acp_follow_up(self) -> tuple[str, Json]:
        return "cursor/update_todos", self.print_args() | {"todos": acp_todos(self.args["todos"])}

    @classmethod
    def from_print(cls, args: Json, result: Json) -> Json:
        return {"todos": recorded_todos(args), **unless_empty(merge=args.get("merge"))}


def acp_todos(todos: list[str | Json]) -> list[Json]:
    return [
        {"id": str(number), "content": "", "status": "pending"}
        | ({"content": todo} if isinstance(todo, str) else todo)
        for number, todo in enumerate(todos, 1)
    ]


def print_todos(todos: list[str | Json]) -> list[Json]:
    rest = {"createdAt": str(now_ms()), "updatedAt": str(now_ms()), "dependencies": []}
    return [
        todo | {"status": STATUS_PREFIX + todo["status"].upper(), **rest}
        for todo in acp_todos(todos)
    ]


def recorded_todos(args: Json) -> list[Json]:
    return [
        {
            "id": todo["id"],
            "content": todo.get("content", ""),
            "status": todo["status"].removeprefix(STATUS_PREFIX).lower(),
        }
        for todo in args.get("todos", ())
    ]
