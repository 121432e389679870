"""From the caller's model and thinking level to the id that the CLI is given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..request import Thinking, invalid
from .listing import Listing
from .variants import parse_variants

FAMILY_ALIASES = ("composer", "grok", "gpt", "opus", "fable", "sonnet")
_ADDRESS_PREFIX = "cursor-agent/"
_VENDORS = {"claude", "cursor"}
_ALIAS_EFFORTS = (None, "high", "medium")


def choose_model(
    requested: str | None, thinking: Thinking | None, aliases: Mapping[str, str], listing: Listing
) -> str:
    model = listing.preferred if requested is None else _resolve(requested, aliases, listing.ids)
    if not re.fullmatch(r"\w[ -~]*", model, re.ASCII):
        raise invalid(f"{model!r} is not a model id")
    return _sibling(model, thinking, listing.ids) if thinking else model


def _resolve(requested: str, aliases: Mapping[str, str], ids: Sequence[str]) -> str:
    name = requested.removeprefix(_ADDRESS_PREFIX)
    name = aliases.get(name, name).removeprefix(_ADDRESS_PREFIX)
    return _newest(name, ids) if name in FAMILY_ALIASES and name not in ids else name


def _newest(alias: str, ids: Sequence[str]) -> str:
    """With no such family the alias stays, and the CLI's refusal lists what there is."""
    ranks = {}
    for model, variant in parse_variants(ids).items():
        words = re.split(r"[-.]", variant.family)
        if {word for word in words if not word.isdecimal()} - _VENDORS == {alias}:
            version = [int(word) for word in words if word.isdecimal()]
            # The fast variants cost more, so an alias picks one only if it must.
            ranks[model] = (
                version,
                not variant.fast,
                [variant.effort == e for e in _ALIAS_EFFORTS],
            )
    return max(ranks, key=ranks.__getitem__, default=alias)


def _sibling(model: str, thinking: Thinking, ids: Sequence[str]) -> str:
    variants = parse_variants([*ids, model])
    own = variants[model]
    if thinking == "off":
        wanted = [replace(own, effort="none", thinking=False), replace(own, thinking=False)]
    else:
        wanted = [replace(own, effort=thinking)]
        if thinking == "medium":
            wanted.append(replace(own, effort=None))
    listed = {variants[listed_id]: listed_id for listed_id in ids}
    return next((listed[variant] for variant in wanted if variant in listed), model)
