"""The package as users get it, outside the checkout."""

import ast
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--no-cache-dir"]
OFFLINE = ["--no-deps", "--no-index"]
PACKAGES = {"cursor_conformance", "fake_cursor_agent", "reference_backend"}


@pytest.mark.parametrize("source", ["folder", "git"])
def test_an_installed_copy_works_in_an_empty_folder(tmp_path, source):
    if source == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("not a git checkout")
    origin = ROOT if source == "folder" else f"git+{ROOT.as_uri()}"
    subprocess.run(
        [*PIP, "wheel", *OFFLINE, "--no-build-isolation", "-w", tmp_path, origin], check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {
            name.split("/")[0] for name in archive.namelist() if ".dist-info" not in name
        } == PACKAGES

    programs = tmp_path / "a venv/bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
    subprocess.run([*PIP, "--python", programs / "python", "install", *OFFLINE, wheel], check=True)
    assert not (programs / "cursor-agent").exists()
    # Lends this environment's libraries, but not its .pth files, which lead to the checkout.
    [libraries] = programs.parent.glob("lib/*/site-packages")
    (libraries / "lent.pth").write_text("\n".join(site.getsitepackages()))

    (empty := tmp_path / "empty").mkdir()
    command = [programs / "cursor-conformance", "run", "--only=session/resume", "--only=*/deny-*"]
    subprocess.run(command, cwd=empty, check=True)
    assert str(libraries) in (empty / "reports/report.json").read_text()


@pytest.mark.parametrize("package", ["fake_cursor_agent", "reference_backend"])
def test_the_two_ends_of_the_wire_share_no_code(package):
    imported = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    assert imported & PACKAGES <= {package}


def test_the_pytest_plugin_imports_nothing_heavy():
    code = "import sys, fake_cursor_agent.pytest_plugin; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"yaml", "jsonschema", "psutil", "cursor_conformance"} & set(modules)
