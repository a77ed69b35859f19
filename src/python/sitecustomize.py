"""Run as Python starts under `warpclock record`, so that markers work in a program that never imports warpclock."""

import importlib
import importlib.util
import os
import sys

if sys.hexversion >= 0x030A0000:  # the program may start any Python
    importlib.import_module("_warpclock_markers")
    if "WARPCLOCK_CACHES" in os.environ:
        importlib.import_module("_warpclock_frameworks")

# This file hides any other of its name, which has to run too.
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
this = sys.modules.pop(__name__)
try:
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
finally:
    sys.modules.setdefault(__name__, this)
