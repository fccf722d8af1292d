"""The single file is the package, and runs on a bare Python."""

import ast
import builtins
import json
import subprocess
import symtable
import sys
import types
from collections import Counter
from hashlib import sha256
from pathlib import Path

import pytest

from certified import verifier
from certified.verifier import verify
from certified.verifier.single_file import PARTS, _single_file, marked_needs, single_file
from tests.verifier.examples import example, forged, write_evidence
from tests.verifier.studies import STUDIES, certify, study_evidence, study_example
from tests.verifier.test_command import save

PACKAGE = Path(verifier.__file__).parent
STORED = sorted((Path(__file__).parents[1] / "certificates").glob("*.json"))
SOURCES = {part: (PACKAGE / f"{part}.py").read_text("utf-8") for part in PARTS}


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    file = tmp_path_factory.mktemp("bundle") / "verify.py"
    file.write_text(single_file(), "utf-8")

    def run(*arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [sys.executable, "-I", "-S", file, *arguments]
        return subprocess.run(command, text=True, check=False, **streams)

    return run


def imports(source):
    return [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom)]


def test_every_file_is_a_part_and_imports_only_earlier_parts_and_the_standard_library():
    assert {path.stem for path in PACKAGE.glob("*.py")} == {*PARTS, "__init__", "single_file"}
    for index, source in enumerate(SOURCES.values()):
        for node in imports(source):
            if getattr(node, "level", 0):
                assert node.level == 1 and node.module in PARTS[:index]
                assert not any(alias.asname for alias in node.names)
            else:
                module = getattr(node, "module", node.names[0].name)
                assert module.partition(".")[0] in sys.stdlib_module_names


def test_no_name_has_two_meanings():
    meanings = set()
    for part, source in SOURCES.items():
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                meanings.add((node.name, part))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                home = getattr(node, "module", "")
                meanings |= {(alias.asname or alias.name, home) for alias in node.names}
            else:
                names = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
                meanings |= {(n.id, part) for n in names if isinstance(n.ctx, ast.Store)}
    counts = Counter(name for name, _ in meanings)
    assert [name for name in counts if counts[name] > 1] == []


def test_the_file_keeps_every_definition_and_comment_with_its_imports_on_top():
    def code(source):
        nodes = ast.parse(source).body[1:]
        return [ast.dump(n) for n in nodes if not isinstance(n, ast.Import | ast.ImportFrom)]

    text = single_file()
    assert code(text)[1:] == [node for source in SOURCES.values() for node in code(source)]
    lines = [line for source in SOURCES.values() for line in source.splitlines()]
    assert {line.partition("  # only for: ")[0] for line in lines if "# " in line} <= set(
        text.splitlines()
    )
    assert len(imports(text.partition("# 1. ")[0])) == len(imports(text))


def test_an_old_python_is_exit_2(monkeypatch, capsys):
    source = single_file()
    with monkeypatch.context() as old, pytest.raises(SystemExit, match="2"):
        old.setattr(sys, "version_info", (3, 10))
        exec(source, {})
    assert "needs Python 3.11" in capsys.readouterr().err


def test_the_command_writes_the_same_file_in_every_process(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    command = [sys.executable, "-m", "certified", "verify", "--standalone", "verify.py"]
    subprocess.run(command, check=True)
    assert Path("verify.py").read_bytes() == single_file().encode()


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_the_verdict_is_the_packages(path, bare):
    done = bare(path, "--json")
    assert (done.returncode, json.loads(done.stdout)) == (0, verify(path).to_dict())


def test_evidence_forgeries_and_bad_input(bare, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shards = write_evidence(Path(), "tandem")
    valid = bare(save(example("tandem")), "--evidence", *shards, "--no-limit")
    assert (valid.returncode, valid.stdout) == (0, f"{verify('c.json', shards)}\n")
    assert bare(save(forged("tandem", {"claim.upper": "0"}))).returncode == 1
    refused = bare(__file__)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr.startswith(f"error: {__file__} is not a certificate")
    assert "Check a certificate" in bare("--help").stdout
    assert "is no bundle" in bare().stderr


@pytest.mark.parametrize("name", ["gaffke", "goals"])
def test_a_study_exits_0_whether_or_not_its_goals_are_met(name, bare, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("notes").write_bytes(b"notes")
    attached = {"attachments": [{"name": "notes", "digest": sha256(b"notes").hexdigest()}]}
    file, parts = save(study_example(name) | attached), study_evidence(Path(), name)
    done = bare(file, "--evidence", *parts, "--attach", "notes", "--json")
    verdict = verify(file, parts, attachments="notes")
    assert (done.returncode, json.loads(done.stdout)) == (0, verdict.to_dict())
    assert verdict.met == (name == "goals")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "stream"),
    [(["--help"], "stdout"), (STORED[:1], "stdout"), ([], "stderr"), (["absent"], "stderr")],
)
def test_a_full_disk_is_exit_2(arguments, stream, bare):
    with Path("/dev/full").open("w") as full:
        done = bare(*arguments, **{stream: full})
    assert done.returncode == 2
    assert done.stderr in (None, "error: [Errno 28] No space left on device\n")


def loaded(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "cut", module := types.ModuleType("cut"))
    exec(compile(source, "verify.py", "exec"), vars(module))
    return module


def functions(source):
    nodes = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))
    return {
        n.name: any(isinstance(x, ast.Yield | ast.YieldFrom) for x in ast.walk(n)) for n in nodes
    }


def global_names(table):
    own = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return own.union(*map(global_names, table.get_children()))


@pytest.mark.parametrize("need", sorted(marked_needs() - {"strangers"}))
def test_a_copy_for_one_need_lacks_no_name_and_its_generators_still_yield(need, monkeypatch):
    source = _single_file(frozenset({need, "votes" if need == "votes" else "study"}))
    defined = {*vars(loaded(source, monkeypatch)), *dir(builtins), "__file__"}
    assert global_names(symtable.symtable(source, "verify.py", "exec")) <= defined
    assert functions(source).items() <= functions(single_file()).items()


def outcome(check, *given):
    try:
        return check(*given).to_dict()
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("name", STUDIES)
def test_a_cut_copy_gives_the_whole_verifiers_verdicts(name, monkeypatch, tmp_path):
    certificate, parts = study_example(name), study_evidence(tmp_path, name)
    cut = loaded(single_file(certificate), monkeypatch)
    first, others = certificate["ledger"][0], certificate["ledger"][1:]
    tighter = first | {"bound": "1" if first["side"] == "lower" else "0"}
    forgeries = [{"ledger": [line, *others]} for line in (tighter, first | {"delta": "0.5"})]
    statuses = []
    for changes, files in [({}, parts), ({}, parts[:1] * 2), *((f, None) for f in forgeries)]:
        found = outcome(cut.verify, certificate | changes, cut.Given(files))
        assert found == outcome(verify, certificate | changes, files)
        statuses.append(found["status"])
    assert statuses == ["valid", "invalid", "invalid", "invalid"]


def test_the_copy_for_votes_checks_every_stored_certificate(monkeypatch):
    cut = loaded(single_file(example("tandem")), monkeypatch)
    assert all(cut.verify(path, cut.Given()).to_dict() == verify(path).to_dict() for path in STORED)
    assert not hasattr(cut, "check_study")
    with pytest.raises(cut.Unreadable, match="has no code for study"):
        cut.verify(study_example("gaffke"), cut.Given())


def test_a_hold_out_studys_copy_holds_only_its_needs_and_refuses_others(monkeypatch):
    certificate = certify([{"metric": "recall"}], {"prediction": "new"}, "label|new")
    cut = loaded(source := single_file(certificate), monkeypatch)
    assert cut.verify(certificate, cut.Given()).valid
    assert not {"RULES", "gaffke_holds", "kl_beyond", "zipfile", "StepTally"} & set(vars(cut))
    assert source.count("\n") < single_file().count("\n") / 2
    for other in (*map(study_example, STUDIES), example("tandem")):
        with pytest.raises(cut.Unreadable, match="was cut down for another certificate"):
            cut.verify(other, cut.Given())
