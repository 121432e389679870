import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from fake_cursor_agent.documents import read_schema
from fake_cursor_agent.profiles import versions

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = Path(sys.executable).parent


def example(page, language, folder, name):
    text = re.search(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text())[1]
    (folder / name).write_text(text)
    return name


@pytest.mark.parametrize(
    ("page", "terms"),
    [
        ("hosts", read_schema("host")["$defs"]["feature"]["enum"]),
        ("fidelity", versions()),
    ],
)
def test_the_manual_names_everything(page, terms):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert [term for term in terms if not re.search(rf"`{re.escape(term)}\b", text)] == []


def test_generated_pages_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    for name, page in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text() == page(), "run: python docs/generate.py"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_readme_host(tmp_path):
    host = example("README.md", "yaml", tmp_path, "host.yaml")
    command = [PROGRAMS / "cursor-conformance", "run", "--host", host, "--only", "turn/fresh"]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0


def test_the_scenario_and_script_examples(tmp_path):
    scenario = example("docs/scenarios.md", "yaml", tmp_path, "scenario.yaml")
    script = example("docs/fake.md", "yaml", tmp_path, "script.yaml")
    for name, *argv in (
        ["cursor-conformance", "run", scenario],
        ["fake-cursor-agent", "install", "fake", "--script", script],
    ):
        assert subprocess.run([PROGRAMS / name, *argv], cwd=tmp_path).returncode == 0


def test_the_pytest_example(tmp_path):
    test = example("docs/fake.md", "python", tmp_path, "test_example.py")
    assert subprocess.run([PROGRAMS / "pytest", "-q", test], cwd=tmp_path).returncode == 0
