"""Which gaps between the sections of gaps.cu hold only markers, in nvcc's machine code."""

import shutil
import subprocess
from os import environ
from pathlib import Path

from harness import CliTest, require


class Gaps(CliTest):
    def make(self, *options, warps=1):
        require(shutil.which("nvdisasm"), "nvdisasm")
        cubin, recording = self.folder / "gaps.cubin", self.folder / "gaps.wclk"
        build = [require(environ.get("NVCC"), "nvcc"), "-cubin", *options, "-I", environ["INCLUDE"]]
        subprocess.run([*build, Path(__file__).with_name("gaps.cu"), "-o", cubin], check=True)
        subprocess.run([environ["MAKE_EXPLAINED"], recording, cubin], check=True, env={**environ, "WARPS": str(warps)})
        return recording

    def gaps(self, *options):
        recording = self.make(*options)
        lines = subprocess.check_output([environ["SHOW_GAPS"], recording], text=True).splitlines()
        return {name: found for found, name in (line.split("\t") for line in lines)}

    def test_a_gap_is_bare_exactly_where_the_source_has_no_work(self):
        for options in ["-arch=sm_80"], ["-arch=sm_90"], ["-arch=sm_90", "-DWCLK_LEAN"]:
            with self.subTest(options):
                gaps = self.gaps(*options)
                self.assertEqual(len(gaps), 18)
                self.assertEqual(gaps, {name: name[:4] for name in gaps})

    def test_a_recording_too_large_to_scan_has_the_markers_row_where_sections_follow_each_other(self):
        recording = self.make("-arch=sm_90", warps=120_000)
        unscanned, scanned = (
            {it["kernel"]: it for it in self.report(recording, *options)["kernels"]} for options in ([], ["--self"])
        )
        self.assertEqual([name for name, it in unscanned.items() if it["uncovered_share"] is not None], ["bare_entry"])
        for key, cycles in ("uncovered_share", 400), ("uncovered_marker_share", 400), ("marker_share", 400 + 3 * 5):
            self.assertAlmostEqual(unscanned["bare_entry"][key], cycles / 1900)
            self.assertAlmostEqual(scanned["bare_entry"][key], cycles / 1900)
