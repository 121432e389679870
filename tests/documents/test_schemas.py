"""The loader's own reading of the schemas, held to that of `jsonschema`."""

import copy
import json
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from referencing import Registry

from fake_cursor_agent.documents import DocumentError, load, parsed, read_schema
from fake_cursor_agent.mending import KEYWORDS
from fake_cursor_agent.plain_yaml import dump, parse

ROOT = Path(__file__).resolve().parents[2]
NAMES = ("scenario", "script", "host", "baseline", "profile", "usage-endpoint")
REGISTRY = Registry().with_contents((f"{n}.schema.json", read_schema(n)) for n in NAMES).crawl()
ANNOTATIONS = {"$schema", "$defs", "$comment", "title", "description", "enumDescriptions"}
ENTRY = {"scenario": "a", "transport": "acp", "rules": ["b"], "reason": "c"}
RECORDED = {"real": False, "logged_in": True, "values": {"a": 1}, "shapes": {"a": {"b": "c"}}}
RECORDED |= {"inherited": {}, "abilities": {"a": True}, "lists": {"a": ["b"]}}
TABLES = {"options": {"-a": None}, "commands": {}, "messages": {}, "quirks": {}}
FILES = {
    "scenario": sorted(ROOT.glob("conformance/*/*.yaml")),
    "host": sorted(ROOT.glob("examples/*/host.yaml")),
    "profile": sorted(ROOT.glob("fixtures/cli/*/profile.yaml")),
}
SAMPLES = [(name, parse(path.read_bytes()).data) for name in FILES for path in FILES[name]]
SAMPLES += 10 * [
    ("baseline", {"format": 1, "known": [ENTRY]}),
    ("profile", {"format": 1, "version": "a", "extends": "b", "recorded": RECORDED, **TABLES}),
    ("script", {"models": "unreachable", "turns": [{"steps": ["hang", {"exit": 1}]}]}),
    ("host", {"name": "a", "command": ["a"], "deadline": 1, "env": {"A": "b"}}),
]
ODD_VALUES = [None, True, 0, 1, -1, 2.0, 0.5, 256, 10**6, "", "1", "../x", [], ["x"], {}, {"x": 1}]


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        for key, value in schema.items():
            if key in ("properties", "$defs", "dependentSchemas"):
                yield from (inner for each in value.values() for inner in subschemas(each))
            elif key not in ANNOTATIONS:
                yield from subschemas(value)


@pytest.mark.parametrize("name", NAMES)
def test_a_schema_asks_for_nothing_that_the_loader_would_pass_over(name):
    for schema in subschemas(read_schema(name)):
        assert schema.keys() <= KEYWORDS | ANNOTATIONS
        assert "title" in schema or "pattern" not in schema, "the error quotes the title"
        assert type(schema.get("const", 1)) is int
        assert all(isinstance(choice, str) for choice in schema.get("enum", ()))
        assert {schema.get(k, 1) for k in ("minItems", "minProperties", "maxProperties")} == {1}


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def damaged(data, random):
    holder, key = random.choice(list(slots(data := copy.deepcopy(data))))
    match random.randrange(4):
        case 0:
            del holder[key]
        case 1 if isinstance(holder, dict):
            holder[random.choice(["say", "..", "a=b", key.upper()])] = holder[key]
        case _:
            holder[key] = random.choice(ODD_VALUES)
    return data


def test_damaged_files_get_the_verdict_of_jsonschema():
    random, verdicts = Random(1), []
    for name, sample in SAMPLES * 5:
        validator = Draft202012Validator(read_schema(name), registry=REGISTRY)
        data = damaged(sample, random)
        try:
            loaded = parsed("file", json.dumps(data).encode(), name).data
        except DocumentError:
            verdicts.append(False)
            assert not validator.is_valid(data)
        else:
            verdicts.append(True)
            assert loaded == data if validator.is_valid(data) else validator.is_valid(loaded)
    assert min(verdicts.count(True), verdicts.count(False)) > 100


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 999), st.integers(0, 9), st.binary(max_size=4))
def test_damaged_bytes_raise_nothing_but_a_document_error(sample, start, length, inserted):
    name, data = sample
    source = dump(data).encode()
    start %= len(source)
    with suppress(DocumentError):
        loaded = parsed("file", source[:start] + inserted + source[start + length :], name).data
        Draft202012Validator(read_schema(name), registry=REGISTRY).validate(loaded)


def test_lines_and_spellings_outlast_mended_keys_and_merges(tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        "TURNS:\n- &turn\n  Steps:\n  - SAY: 1.50\n  - Exit: 1e1\n- {<<: *turn, When: TRUE}\n"
    )
    document = load(path, "script")
    steps = [{"say": "1.50"}, {"exit": 10}]
    expected = {"turns": [{"steps": steps}, {"steps": steps, "when": "TRUE"}]}
    assert repr(document.data) == repr(expected)
    assert document.line(("turns", 0, "steps", 1, "exit")) == 5
    first, second = document.data["turns"]
    assert first["steps"] is not second["steps"]


def test_a_number_in_quotes_is_one_where_only_a_number_is_due():
    source = b'{"format": "1", "turns": [{"steps": [{"exit": "3"}, {"say": "3"}]}]}'
    steps = [{"exit": 3}, {"say": "3"}]
    assert parsed("a", source, "script").data == {"format": 1, "turns": [{"steps": steps}]}


def test_a_key_cannot_steer_the_terminal():
    with pytest.raises(DocumentError, match=r"^a:1: \\x1b\[2Jk{73}: unknown key"):
        parsed("a", json.dumps({"\x1b[2J" + "k" * 9999: 1}).encode(), "script")
