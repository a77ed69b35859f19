"""What the checks that are written in Python share."""
import importlib.util
import unittest


def needs(*modules):
    return unittest.skipUnless(all(map(importlib.util.find_spec, modules)), f"it needs {' and '.join(modules)}")


def line_of(comment, path):
    """The number of the first line that ends with this comment, in Python or C++."""
    lines = path.read_text().splitlines()
    return next(i + 1 for i, line in enumerate(lines) if line.endswith((f"# {comment}", f"// {comment}")))
