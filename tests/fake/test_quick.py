"""The shortcuts that make the fake start quickly agree with what they stand in for."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fake_cursor_agent.runtime.encoding import indented, is_uuid
from fake_cursor_agent.runtime.quick import compact, parse_json
from fake_cursor_agent.runtime.turn import pieces

seeded = settings(derandomize=True, database=None, deadline=None)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@seeded
@given(values)
def test_json_is_written_and_read_as_the_json_module_does(value):
    assert compact(value) == json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    assert indented(value) == json.dumps(value, indent=2, ensure_ascii=False)
    assert parse_json(json.dumps(value, indent=1)) == value


@seeded
@given(st.lists(st.sampled_from([*'{}[]",: \n\x0c\\', "1", "a", "null", "\ufeff"])).map("".join))
def test_damaged_json_fails_as_it_does_in_the_json_module(text):
    try:
        expected = json.loads(text)
    except ValueError as error:
        with pytest.raises(ValueError, match=re.escape(str(error))):
            parse_json(text)
    else:
        assert parse_json(text) == expected


@seeded
@given(st.text("ab \n\u00a0"))
def test_text_is_split_before_each_word(text):
    assert pieces(text) == re.findall(r"\s*\S+|\s+", text)


@seeded
@given(st.uuids().map(str), st.integers(0, 35), st.sampled_from(["A", "g", "-", "", "00"]))
def test_a_uuid_is_told_from_a_near_miss(uuid, place, letter):
    text = uuid[:place] + letter + uuid[place + 1 :]
    assert is_uuid(text) == bool(re.fullmatch(r"(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", text))
