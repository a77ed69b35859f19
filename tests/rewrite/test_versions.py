"""A twin's PTX version, under drivers that are older than the kernel's compiler."""
import os
import unittest
from unittest import mock

from twins import LeftAlone, Twin, module


def version_of_twin(version, **environment):
    with mock.patch.dict(os.environ, environment):
        return Twin(module("ret;").replace("8.0", version), "k", "lifetime").text.splitlines()[1].split()[1]


class Versions(unittest.TestCase):
    def test_a_twin_is_of_no_newer_version_than_the_driver_knows(self):
        newest = {"12050": "8.5", "12060": "8.5", "12070": "8.6", "12080": "8.7", "12090": "8.8", "13000": "9.0"}
        self.assertEqual({driver: version_of_twin("9.1", DRIVER=driver) for driver in newest}, newest)

    def test_a_version_that_the_driver_knows_stays(self):
        self.assertEqual(version_of_twin("8.3", DRIVER="13000"), "8.3")

    def test_a_refusal_names_both_versions_if_they_differ(self):
        reasons = {
            "8.8": r"version 8\.8, .* for CUDA 12\.6, .* as 8\.5, .*\(no such opcode\)$",
            "8.5": r"with markers \(no such opcode\)$",
        }
        for version, reason in reasons.items():
            with self.subTest(version), self.assertRaisesRegex(LeftAlone, reason):
                version_of_twin(version, DRIVER="12060", REFUSAL="no such opcode\nassembly aborted")
