"""Ctrl-C, sent to real processes. How soon they stop is measured in benchmarks/start.py."""

import signal
import subprocess
import sys

import pytest

PROGRAM = """
import ctypes, hashlib, click, saltus
from saltus.cli.main import run_process

def swallowed():
    ctypes.CFUNCTYPE(None)(asleep)()
    asleep(ready=False)

def disguised():
    try:
        asleep()
    except KeyboardInterrupt:
        raise TypeError("a library's own error")

def deaf():
    print(flush=True)
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)

def asleep(ready=True):
    print("", end="\\n" * ready, flush=True)
    while True:
        pass

@click.command()
def work():
    with saltus.replacing("out") as file, saltus.replacing("parts", folder=True) as folder:
        file.write_text("half")
        (folder / "part").write_text("half")
        {how}()

with saltus.using(work):
    run_process()
"""


def interrupted(script, folder, *arguments, sent=signal.SIGINT):
    """Send Ctrl-C once the program has printed a line. Return its status and its errors."""
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(sent)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    return process.returncode, errors.strip()


@pytest.mark.parametrize("how", ["asleep", "swallowed", "disguised", "deaf"])
def test_ctrl_c_leaves_no_traceback_and_no_partial_file(tmp_path, how):
    (tmp_path / "out").write_text("old")
    assert interrupted(PROGRAM.format(how=how), tmp_path, "work") == (130, "Stopped.")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize("how", ["asleep", "deaf"])
def test_a_request_to_end_leaves_no_draft_either(tmp_path, how):
    ended = interrupted(PROGRAM.format(how=how), tmp_path, "work", sent=signal.SIGTERM)
    assert ended == (143, "Stopped.") and not list(tmp_path.iterdir())


def test_ctrl_c_is_quiet_while_saltus_is_still_being_imported(tmp_path):
    (tmp_path / "pluggy.py").write_text("print(flush=True)\nwhile True: pass")
    assert interrupted("import _saltus_command as c; c.main()", tmp_path) == (130, "")
