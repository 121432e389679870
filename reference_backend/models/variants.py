"""Model ids, taken apart. Their grammar is irregular, so ids are compared and never built."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

_EFFORTS = {"none", "minimal", "low", "medium", "high", "xhigh", "max"}
_SWITCHES = {"fast", "thinking"}
_VENDORS = {"claude", "cursor"}
_NUMBER = re.compile("[0-9]{1,20}")


@dataclass(frozen=True, slots=True)
class Variant:
    family: str
    effort: str | None
    thinking: bool
    fast: bool


def parse_variants(ids: Iterable[str]) -> dict[str, Variant]:
    variants = {model: parse_variant(model) for model in ids}
    families = {variant.family for variant in variants.values()}
    for model, variant in variants.items():
        # Beside gpt-5.1-codex-max-high, the "max" of gpt-5.1-codex-max is no effort.
        if (family := f"{variant.family}-{variant.effort}") in families:
            variants[model] = replace(variant, family=family, effort=None)
    return variants


def family_key(family: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Names and version, which are the same for claude-4.6-opus and claude-opus-4-6."""
    words = [word for word in re.split(r"[-.]", family) if word not in _VENDORS]
    names = tuple(word for word in words if not _NUMBER.fullmatch(word))
    return names, tuple(int(word) for word in words if _NUMBER.fullmatch(word))


def parse_variant(model: str) -> Variant:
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
