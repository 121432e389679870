"""`/cursor` in an OpenClaw chat."""

from .. import Settings, diagnose, list_models, read_status
from ..terminal import plain

USAGE = "Use `/cursor status`, `/cursor models` or `/cursor doctor`."


async def answer(words: str, workspace: str, settings: Settings) -> str:
    match words.lower().split():
        case [] | ["status"]:
            status = await read_status(settings)
            return _block(status.render(), status.error)
        case ["models"]:
            models = await list_models(settings)
            return _block(models.render(), models.error)
        case ["doctor"]:
            return _block((await diagnose(workspace, settings)).render())
    return USAGE


def _block(*parts: object) -> str:
    """A code block keeps the columns in line."""
    return "```\n" + plain("\n\n".join(str(part) for part in parts if part)) + "\n```"
