"""The other end of `ProcessPool`: a process that answers calls until its parent is gone."""

import gc
import os
import pickle
import signal
import sys
from contextlib import suppress


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    gc.disable()  # Tasks collect between pages. Within one, it would find nothing.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A user's distiller that prints or reads must not get in among the calls.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), answers:
        while True:
            function, arguments = pickle.load(requests)
            try:
                answer = pickle.dumps((None, function(*arguments)))
            except Exception as error:
                answer = pickle.dumps((error, None))
            answers.write(answer)
            answers.flush()
