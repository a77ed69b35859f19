"""run_unittest.py TEST...: runs these modules or classes of the current folder, as `python -m unittest` would.

It exits with 77 if nothing failed but something was skipped, so that ctest never shows a skip as a pass.
"""

import os
import sys
import unittest

sys.path[0] = os.getcwd()
result = unittest.main(module=None, verbosity=2, exit=False).result
for test, reason in result.skipped:
    print(f"SKIP: {test.id()}: {reason}")
if not result.wasSuccessful():
    sys.exit(1)
if result.skipped:
    sys.exit(77)
if not result.testsRun:
    sys.exit("FAIL: there are no such tests")
