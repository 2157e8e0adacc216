"""Makes Ctrl-C, or a request to end, stop a command within a second, whatever it is doing.

Python raises KeyboardInterrupt only between two steps of its main thread, and drops one that is
raised inside a callback. So a thread gives the command a moment to unwind, and then ends it.
"""

import os
import signal
import socket
import sys
import threading
import time
from typing import NoReturn

from saltus.files.transaction import ENDING, abandon_all

GRACE = 0.4  # seconds
_received: list[int] = []
_heard = threading.Event()
_ending = threading.Lock()


def watch() -> None:
    # A job in the background ignores Ctrl-C, and one under nohup a hang-up.
    watched = [each for each in ENDING if signal.getsignal(each) is not signal.SIG_IGN]
    ends = socket.socketpair()
    ends[1].setblocking(False)
    threading.Thread(target=_wait, args=ends, daemon=True).start()
    signal.set_wakeup_fd(ends[1].fileno(), warn_on_full_buffer=False)
    for each in watched:
        signal.signal(each, _interrupt)


def interrupted() -> bool:
    return _heard.is_set()


def stop() -> NoReturn:
    """End the process now, with no unfinished output left."""
    _ending.acquire()
    try:
        abandon_all()
        cursor = "\x1b[?25h\n" if os.isatty(2) else ""  # a progress bar hides it
        os.write(2, f"{cursor}Stopped.\n".encode())
    finally:
        os._exit(128 + [*_received, signal.SIGINT][0])


def _interrupt(number: int, _: object) -> None:
    _received.append(number)
    if not _heard.is_set():  # a second one must not cut the clean-up short
        _heard.set()
        sys.unraisablehook, threading.excepthook = (lambda _: None), (lambda _: None)
        raise KeyboardInterrupt


def _wait(signals: socket.socket, _: socket.socket) -> None:
    """Python writes each signal's number to the other end, which this frame keeps open."""
    while (number := signals.recv(1)[0]) not in ENDING:
        pass
    _received.append(number)
    time.sleep(GRACE)
    stop()
