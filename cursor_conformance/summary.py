"""Results as text for a terminal. No I/O."""

from collections import Counter

from .results import ERROR, FAILED, NOT_EXERCISED, PASSED, STATUSES, Finding, Result
from .terminal import printable

HEADINGS = {FAILED: "FAIL", ERROR: "ERROR", NOT_EXERCISED: "NOT EXERCISED"}


def _name(result: Result) -> str:
    return f"{result['scenario']}[{result['transport']}]"


def _finding_lines(finding: Finding) -> list[str]:
    lines = [f"  {finding['party']} broke {finding['rule']} ({finding['level']})"]
    lines.append(f"  {finding['message']}")
    return [*lines, f"  fix: {finding['fix']}"] if finding["fix"] else lines


def details(result: Result) -> str:
    findings = sorted(result["findings"], key=lambda finding: finding["level"] != "must")
    place = f"{result['file']}:{findings[0]['line']}" if findings else result["file"]
    lines = [f"{HEADINGS[result['status']]} {_name(result)}  {place}"]
    if "reason" in result:
        lines.append(f"  {result['reason']}")
    for finding in findings:
        lines += _finding_lines(finding)
    if "rerun" in result:
        lines.append(f"  rerun: {result['rerun']}")
    return printable("\n".join(lines))


def summary(results: list[Result], shown_in_detail: tuple[str, ...]) -> str:
    results = sorted(results, key=_name)
    blocks = [details(result) for result in results if result["status"] in shown_in_detail]
    blocks += _advice(results)
    blocks += [f"kept {_name(r)}: {r['kept']}" for r in results if "kept" in r]
    counts = Counter(result["status"] for result in results)
    totals = ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])
    if not counts.keys() & {PASSED, FAILED, ERROR}:
        totals += "; the run fails because it exercised nothing"
    return printable("\n\n".join([*blocks, totals]))


def _advice(results: list[Result]) -> list[str]:
    """`should` findings of scenarios that passed. A rule broken in many is shown once."""
    groups: dict[tuple[str, str], list[tuple[Result, Finding]]] = {}
    for result in results:
        for finding in result["findings"] if result["status"] == PASSED else ():
            own = _name(result) if finding["rule"].startswith("expect.") else ""
            groups.setdefault((finding["rule"], own), []).append((result, finding))
    blocks = []
    for (result, finding), *others in groups.values():
        elsewhere = len({_name(other) for other, _ in others} - {_name(result)})
        more = f" and {elsewhere} more" if elsewhere else ""
        heading = f"WARN {_name(result)}{more}  {result['file']}:{finding['line']}"
        blocks.append("\n".join([heading, *_finding_lines(finding)]))
    return blocks
