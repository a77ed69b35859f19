"""Work beside a test's own thread."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor


@contextlib.contextmanager
def repeating(function):
    """Another thread calls it again and again. What that raises is raised here."""
    is_done = threading.Event()

    def repeat():
        while not is_done.is_set():
            function()

    with ThreadPoolExecutor(1) as pool:
        calls = pool.submit(repeat)
        try:
            yield
        finally:
            is_done.set()
            calls.result()
