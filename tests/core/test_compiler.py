import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

import saltus
from bitcode import paths_in_bitcode
from saltus import execute, kernel


class Inner(NamedTuple):
    scale: float
    on: bool


class Data(NamedTuple):
    table: np.ndarray
    inner: Inner
    label: str  # left out of compiled code
    count: int


@kernel
def total(data):
    result = 0.0
    for row in range(data.count):
        result += data.table[row, 1] * data.inner.scale
    return result if data.inner.on else None


@pytest.mark.parametrize("table", [np.arange(6).reshape(3, 2), np.arange(6.0).reshape(2, 3).T])
def test_a_kernel_sees_nested_tuples_and_strided_arrays_as_python_does(table):
    data = Data(table, Inner(0.5, True), "x", 3)
    assert execute(total, data) == total(data) == table[:, 1].sum() / 2
    assert execute(total, data._replace(inner=Inner(0.5, False))) == 0


def test_indices_are_checked():
    with pytest.raises(IndexError):
        execute(total, Data(np.ones((2, 2)), Inner(1.0, True), "", 3))


def test_narrow_floats_are_refused_since_python_would_round_differently():
    with pytest.raises(saltus.PluginError, match="'table' is float32"):
        execute(total, Data(np.ones((2, 2), np.float32), Inner(1.0, True), "", 1))


@kernel
def uses_a_string(data):
    count = data.count
    return count + len(data.label)


@kernel
def calls_it(data):
    return uses_a_string(data)


def test_a_compile_error_names_the_inner_function_and_its_line():
    line = uses_a_string.__code__.co_firstlineno + 3
    with pytest.raises(saltus.PluginError, match=rf"uses_a_string \(.*, line {line}\).*label"):
        execute(calls_it, Data(np.ones((2, 2)), Inner(1.0, True), "", 1))


@saltus.unchecked_kernel
def narrow_sum(values):
    return values[0] + values[1]


def test_an_unchecked_kernel_takes_float32():
    assert execute(narrow_sum, np.array([0.5, 2], np.float32)) == 2.5


def test_a_global_that_changes_is_refused(monkeypatch):
    scope = {"FACTOR": 2, "__name__": "scratch"}
    exec("def scaled(x): return FACTOR * x", scope)
    scaled = kernel(scope["scaled"])
    assert execute(scaled, 3) == 6
    scope["FACTOR"] = 3
    with pytest.raises(saltus.PluginError, match="has changed"):
        execute(scaled, 3)


def test_a_kernel_from_no_real_module_runs_in_a_second_process_too():
    source = "@saltus.kernel\ndef double(x): return 2 * x\nprint(saltus.execute(double, 2))"
    script = f"import saltus; exec({source!r}, {{'__name__': 'nowhere', 'saltus': saltus}})"
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "4.0\n"


def test_the_cache_is_reused_until_a_callee_changes_or_it_is_damaged(tmp_path):
    (tmp_path / "main.py").write_text(
        "import logging, saltus, helper\n"
        "logging.basicConfig(); logging.getLogger('saltus').setLevel('INFO')\n"
        "@saltus.kernel\n"
        "def outer(x): return helper.inner(x)\n"
        "print(saltus.execute(outer, 2))\n"
    )

    def run(factor):
        source = f"import saltus\n@saltus.kernel\ndef inner(x): return {factor} * x\n"
        (tmp_path / "helper.py").write_text(source)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "main.py"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    assert [run(3), run(3), run(4)] == [("6.0", True), ("6.0", False), ("8.0", True)]
    damages = (lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:99] + bytes(len(b) - 99))
    for pattern, damage in zip(("*.nbi", "*.nbc", "*.nbc"), damages, strict=True):
        for file in (tmp_path / "cache").rglob(pattern):
            file.write_bytes(damage(file.read_bytes()))
        assert run(4) == ("8.0", True)
    assert run(4) == ("8.0", False)


@kernel
def says(number):
    print(number)


@kernel
def has_it_said(number):
    says(number + 1)


def test_an_inner_kernel_can_print(capsys):
    execute(has_it_said, 41)
    assert capsys.readouterr().out == "42\n"


def run_with_no_cache_folder(tmp_path):
    """Files stand where numba would make its folders, which stops root too."""
    copy = tmp_path / "saltus"
    if not copy.exists():
        shutil.copytree(saltus.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
        (copy / "compiler/__pycache__").touch()
        (tmp_path / "home").touch()
        (tmp_path / "main.py").write_text(
            "import logging, saltus\n"
            "logging.basicConfig(); logging.getLogger('saltus').setLevel('INFO')\n"
            "@saltus.kernel\n"
            "def double(x): return 2 * x\n"
            "print(saltus.execute(double, 2))\n"
        )
    environment = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-B", "main.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout == "4.0\n", done.stderr
    return done.stderr


def test_with_neither_package_nor_home_writable_the_cache_is_temporary(tmp_path):
    assert ["Compiling" in run_with_no_cache_folder(tmp_path) for _ in range(2)] == [True, False]


def test_a_temporary_cache_that_others_could_write_to_is_not_used(tmp_path):
    (folder := tmp_path / f"saltus-cache-{os.getuid()}").mkdir()
    folder.chmod(0o777)
    assert run_with_no_cache_folder(tmp_path).count("cannot be cached") == 1
    assert list(folder.iterdir()) == []


@saltus.unchecked_kernel
def corners(table, row):
    table[row, -1] += 100
    return table[row, -1] + table[-1, row] + table[row][-1] + table[row, 0]


def test_an_unchecked_kernel_counts_a_written_negative_index_from_the_end():
    assert execute(corners, np.arange(12).reshape(3, 4), 1) == 107 + 9 + 107 + 4


def test_the_boundscheck_switch_finds_a_computed_negative_index(tmp_path):
    source = "@saltus.unchecked_kernel\ndef at(a, i): return a[i]\nsaltus.execute(at, ones(3), -1)"
    command = [sys.executable, "-c", f"import saltus; from numpy import ones\n{source}"]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert b"IndexError" in subprocess.run(command, env=environment, capture_output=True).stderr


def test_a_digest_sees_every_global_of_a_function_that_has_hundreds():
    from saltus.compiler.digest import function_digest

    def digest(changed):
        scope = {f"g{at}": int(at == changed) for at in range(300)}
        exec(f"def total(): return {' + '.join(scope)}", scope)
        return function_digest(scope["total"], set())

    assert len({digest(changed) for changed in range(300)}) == 300


FROM_THE_WHEEL = """
import logging, pathlib, sys
import numpy as np
import saltus
from saltus.compiler import prebuilt

logging.basicConfig()
logging.getLogger("saltus").setLevel("INFO")
prebuilt.SHIPPED = pathlib.Path("shipped")

@saltus.kernel
def squares(values, count):
    if count < 0:
        raise ValueError("numba would note this file")
    total = 0
    for at in range(count):
        total += values[at] ** 2
    return total

print(saltus.execute(squares, np.arange(100), 100))
try:
    saltus.execute(squares, np.arange(100), 101)
except IndexError:
    print("checked")
"""


def test_bitcode_serves_an_empty_cache_on_any_processor_unless_it_is_damaged(tmp_path):
    (tmp_path / "main.py").write_text(FROM_THE_WHEEL)
    (shipped := tmp_path / "shipped").mkdir()

    def compiles(cache, **more):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)} | more
        command = [sys.executable, "main.py"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.stdout.split() == [f"{99 * 100 * 199 / 6}", "checked"], done.stderr
        return "Compiling" in done.stderr

    assert compiles("build", SALTUS_COLLECT_BITCODE=str(shipped))
    assert paths_in_bitcode(shipped) == set()
    assert not compiles("same") and not list(tmp_path.glob("same/**/*.nbc"))
    assert not compiles("other", NUMBA_CPU_NAME="generic") and list(tmp_path.glob("other/**/*.nbc"))
    assert compiles("checking", NUMBA_BOUNDSCHECK="1")
    for file in shipped.iterdir():
        file.write_bytes(file.read_bytes()[:-1] + b"?")
    assert not compiles("other", NUMBA_CPU_NAME="generic")  # by now it is in that cache
    assert compiles("empty")
