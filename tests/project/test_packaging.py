"""The package as users install it, away from the checkout. Run with `pytest -m packaging`."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.manual.pages import DOCS, ROOT, blocks

pytestmark = pytest.mark.packaging

UV = shutil.which("uv") or str(ROOT / ".uv" / "bin" / "uv")
# Quick, and between them they use every core dependency.
CORE_TESTS = [
    *(f"core/test_{name}.py" for name in ("kl_upper", "numbers", "reference_values", "quantities")),
    *("pipeline/test_bad_input.py", "pipeline/test_tightness.py", "cli/test_command.py"),
    "project/test_concurrency.py",
]
EXTRAS_TESTS = [
    *("data", "models", "exports/bundle"),
    *(f"pipeline/test_{name}.py" for name in ("shards", "dask", "fit_weights", "compare")),
]


def call(*command, folder):
    done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *requirements, python=sys.executable):
    call(UV, "venv", "--python", python, "env", folder=folder)
    call(UV, "pip", "install", "--python", "env", *requirements, folder=folder)
    return folder / "env" / "bin"


def use(scripts, folder, *lemmas):
    certified, certificate = scripts / "certified", "mushroom-certificate.json"
    assert "With probability at least 95%" in call(certified, "demo", folder=folder)
    assert call(certified, "verify", certificate, folder=folder).lower().startswith("valid")
    assert "pinsker" in call(certified, "prove", *lemmas, folder=folder)
    call(certified, "report", certificate, "-o", "report.html", folder=folder)
    call(certified, "export-coq", certificate, "-o", "coq", folder=folder)
    assert (folder / "coq" / "Makefile").is_file()
    run_a_study(scripts, folder)


def run_a_study(scripts, folder):
    """The study of the manual's release gate, and then its bundle without the package."""
    (study,) = [b for b in blocks(DOCS / "tutorials" / "release-gate.md") if b.kind == "toml"]
    (folder / study.file).write_text(study.text, "utf-8")
    shutil.copy(DOCS / "data" / "predictions.csv", folder)
    flags = "--study", study.file, "--bundle", "audit"
    assert "PASS: all" in call(
        scripts / "certified", "certify", "predictions.csv", *flags, folder=folder
    )
    verdict = call(scripts / "python", "-I", "-S", "audit/verify.py", *flags[:2], folder=folder)
    assert verdict.startswith("valid, and every goal is met") and "Depth: evidence" in verdict


def run_tests(scripts, folder, names):
    shutil.copytree(ROOT / "tests", folder / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    tests = (f"tests/{name}" for name in names)
    # LightGBM 4.6 itself cannot be fitted on a polars frame.
    options = ("--import-mode=importlib", "-k", "not lgbm-polars")
    call(scripts / "python", "-m", "pytest", *options, *tests, folder=folder)


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_it_installs_and_runs_without_extras(kind, tmp_path):
    if kind == "git":
        source = f"certified-bounds @ git+{ROOT.as_uri()}"
    else:
        call(UV, "build", f"--{kind}", "--out-dir", tmp_path / "dist", ROOT, folder=tmp_path)
        (source,) = (tmp_path / "dist").glob("certified_bounds-*")
    scripts = install(tmp_path, source)
    use(scripts, tmp_path, *([] if kind == "wheel" else ["pinsker"]))
    (package,) = (tmp_path / "env").glob("lib/*/site-packages/certified")
    assert (package / "py.typed").is_file() and not list(package.rglob("*.vo"))
    call(scripts / "python", "-c", "from certified import *", folder=tmp_path)


def test_the_lowest_declared_versions(tmp_path):
    tools = ("pytest>=8.3", "jsonschema>=4.23", "openpyxl>=3.1.5", "polars>=1.20")
    project = ("-r", ROOT / "pyproject.toml", "--all-extras", ROOT)
    scripts = install(tmp_path, "--resolution", "lowest-direct", *project, *tools)
    use(scripts, tmp_path)
    run_tests(scripts, tmp_path, CORE_TESTS + EXTRAS_TESTS)


def test_the_newest_python(tmp_path):
    if not (python := os.environ.get("NEWEST_PYTHON")):
        pytest.skip("set NEWEST_PYTHON to the path of the newest Python that you have")
    tools = ("pytest", "hypothesis", "pandas", "pyarrow")
    scripts = install(tmp_path, ROOT, *tools, python=python)
    use(scripts, tmp_path, "pinsker")
    run_tests(scripts, tmp_path, CORE_TESTS)
