"""The `saltus` command. It stands outside the package so as to hear Ctrl-C during its import."""

import os
import signal


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    from saltus.cli.main import run_process

    run_process()
