"""What `explain` and `report` find in the cubins of kernels.cu. The spans are made up; the machine code is nvcc's."""

import json
import shutil
import subprocess
import tempfile
from os import environ
from pathlib import Path

from harness import CliTest, require

SOURCE = Path(__file__).with_name("kernels.cu")


class Sm90(CliTest):
    @classmethod
    def setUpClass(cls):
        require(environ.get("NVCC"), "nvcc")
        require(shutil.which("nvdisasm"), "nvdisasm")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cubin, cls.input = Path(folder.name, "kernels.cubin"), Path(folder.name, "kernels.wclk")
        build = [environ["NVCC"], "-cubin", "-arch=sm_90a", "-lineinfo", "-I", environ["INCLUDE"]]
        subprocess.run([*build, SOURCE, "-o", cubin], check=True)
        subprocess.run([environ["MAKE_EXPLAINED"], cls.input, cubin], check=True)

    def test_instructions_are_counted_by_kind(self):
        (math,) = json.loads(self.cli("explain", self.input, "-k", "awaited", "-s", "math", "-f", "json").stdout)[
            "sections"
        ]
        self.assertEqual(math["kinds"]["float"], 40)
