"""The outcome of a scenario, as `report.json` holds it."""

from typing import NotRequired, TypedDict

PASSED, FAILED, ERROR = "passed", "failed", "error"
NOT_APPLICABLE, NOT_EXERCISED, KNOWN_FAILURE = "not-applicable", "not-exercised", "known-failure"
STATUSES = (PASSED, FAILED, ERROR, KNOWN_FAILURE, NOT_EXERCISED, NOT_APPLICABLE)


class Finding(TypedDict):
    rule: str
    party: str
    level: str
    message: str
    why: str
    fix: str
    line: int


class Result(TypedDict):
    scenario: str
    transport: str
    status: str
    findings: list[Finding]
    file: str
    title: NotRequired[str]
    duration_ms: NotRequired[int]
    reason: NotRequired[str]
    transcript: NotRequired[str]
    kept: NotRequired[str]
    rerun: NotRequired[str]


def exit_status(results: list[Result]) -> int:
    statuses = {result["status"] for result in results}
    if ERROR in statuses:
        return 2
    counted = [result for result in results if result["status"] != KNOWN_FAILURE]
    levels = {finding["level"] for result in counted for finding in result["findings"]}
    return 1 if "must" in levels or not statuses & {PASSED, KNOWN_FAILURE} else 0
