"""Model ids, taken apart. Their grammar is irregular, so ids are compared and never built."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

_EFFORTS = {"none", "minimal", "low", "medium", "high", "xhigh", "max"}
_SWITCHES = {"fast", "thinking"}


@dataclass(frozen=True, slots=True)
class Variant:
    family: str
    effort: str | None
    thinking: bool
    fast: bool


def parse_variants(ids: Iterable[str]) -> dict[str, Variant]:
    variants = {model: _parse(model) for model in ids}
    families = {variant.family for variant in variants.values()}
    for model, variant in variants.items():
        # Beside gpt-5.1-codex-max-high, the "max" of gpt-5.1-codex-max is no effort.
        if (family := f"{variant.family}-{variant.effort}") in families:
            variants[model] = replace(variant, family=family, effort=None)
    return variants


def _parse(model: str) -> Variant:
    words = model.replace("-extra-high", "-xhigh").split("-")
    effort = None
    switches = set()
    while len(words) > 1:
        if words[-1] in _SWITCHES:
            switches.add(words.pop())
        elif words[-1] in _EFFORTS and effort is None:
            effort = words.pop()
        else:
            break
    return Variant("-".join(words), effort, "thinking" in switches, "fast" in switches)
