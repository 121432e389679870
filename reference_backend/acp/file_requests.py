"""The agent's `fs/*` requests, which go through the path gate. Blocking."""

from ..path_gate import PathGate, PathRefused
from ..process.wire import string
from .rpc import INTERNAL_ERROR, INVALID_PARAMS, RESOURCE_NOT_FOUND, Answer, Incoming, RpcError

OPERATIONS = {"fs/read_text_file": "read", "fs/write_text_file": "write"}


def answer_file_request(gate: PathGate, request: Incoming, refusal: str | None) -> Answer:
    operation, params = OPERATIONS[request.method], request.params
    path, line, limit = string(params.get("path")), params.get("line"), params.get("limit")
    try:
        if refusal:
            gate.refuse(operation, path, refusal)
        if operation == "read":
            if not all(number is None or type(number) is int for number in (line, limit)):
                gate.refuse(operation, path, "line and limit must be whole numbers")
            return {"content": gate.read(path, line, limit)}
        if not isinstance(params.get("content"), str):
            gate.refuse(operation, path, "the content must be a string")
        gate.write(path, params["content"])
    except PathRefused as error:
        return RpcError(INVALID_PARAMS, str(error))
    except FileNotFoundError as error:
        return RpcError(RESOURCE_NOT_FOUND, str(error))
    except OSError as error:
        return RpcError(INTERNAL_ERROR, str(error))
    return {}
