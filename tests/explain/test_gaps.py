"""Which gaps between the sections of gaps.cu hold only markers, in nvcc's machine code."""

import shutil
import subprocess
from os import environ
from pathlib import Path

from harness import CliTest, require


class Gaps(CliTest):
    def gaps(self, *options):
        require(shutil.which("nvdisasm"), "nvdisasm")
        cubin, recording = self.folder / "gaps.cubin", self.folder / "gaps.wclk"
        build = [require(environ.get("NVCC"), "nvcc"), "-cubin", *options, "-I", environ["INCLUDE"]]
        subprocess.run([*build, Path(__file__).with_name("gaps.cu"), "-o", cubin], check=True)
        subprocess.run([environ["MAKE_EXPLAINED"], recording, cubin], check=True)
        lines = subprocess.check_output([environ["SHOW_GAPS"], recording], text=True).splitlines()
        return {name: found for found, name in (line.split("\t") for line in lines)}

    def test_a_gap_is_bare_exactly_where_the_source_has_no_work(self):
        for options in ["-arch=sm_80"], ["-arch=sm_90"], ["-arch=sm_90", "-DWCLK_LEAN"]:
            with self.subTest(options):
                gaps = self.gaps(*options)
                self.assertEqual(len(gaps), 12)
                self.assertEqual(gaps, {name: name[:4] for name in gaps})
