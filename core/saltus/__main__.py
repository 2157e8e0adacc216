"""Lets `python -m saltus` stand for the command."""

from saltus.cli.main import run_process

run_process()
