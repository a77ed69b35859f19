"""PTX and its source lines out of each kind of image."""
import random
import struct
import unittest

from twins import EMPTY, FIXTURES, FORMAT, LeftAlone, Twin, kernels_of, module

NAMES = "lines.ptx", "lines.cubin", "lz4.fatbin", "zstd.fatbin"
IMAGES = {name: (FIXTURES / name).read_bytes() for name in NAMES}
PTX, CUBIN, SPECIFIC = 1, 2, 0x100000


def entry(kind, architecture, contents, flags=0, options=b""):
    header = struct.pack("<HHIQIIIIQQ16x", kind, 0x101, 72 + len(options), len(contents), 0, 64, 0, architecture, 0, flags)
    return header + struct.pack("<II", 72, len(options)) + options + contents


def fatbin(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)


def ptx_entry(target, body="ret;", **more):
    text = module(body, target=f"sm_{target}").replace(" k(", f" for_{target}(").encode()
    return entry(PTX, int(target.rstrip("a")), text, SPECIFIC * target.endswith("a"), **more)


class Images(unittest.TestCase):
    def status_of(self, image, **target):
        with self.assertRaises(LeftAlone) as caught:
            kernels_of(image, **target)
        return caught.exception.status

    def test_every_kind_of_image_gives_the_same_sections_around_the_same_code(self):
        twins = {name: Twin(image, "swaps", "loops,waits", "swap=lines.cu:11-13") for name, image in IMAGES.items()}
        for name, twin in twins.items():
            with self.subTest(name):
                self.assertEqual(kernels_of(IMAGES[name]), ["swaps", "counts"])
                self.assertEqual(twin.kernel, ("swaps", "/src/lines.cu", 16))
                self.assertEqual(twin.sections, [("swap", "/src/lines.cu", 11), ("loop at 20", "/src/lines.cu", 20),
                                                 ("barrier at 21", "/src/lines.cu", 21)])
                self.assertEqual(twin.inside("swap"), [["st.shared.f32", "bar.sync", "ld.shared.f32"]])
                self.assertEqual(twin.outline(), twins["lines.ptx"].outline())
                self.assertEqual(Twin(IMAGES[name], "counts", "lifetime").kernel, ("counts", "/src/lines.cu", 28))

    def test_a_fatbin_gives_the_ptx_of_the_code_that_runs_and_no_other(self):
        plain, specific = entry(CUBIN, 90, IMAGES["lines.cubin"]), entry(CUBIN, 90, IMAGES["lines.cubin"], SPECIFIC)
        old, new, hopper = ptx_entry("75"), ptx_entry("90"), ptx_entry("90a")
        self.assertEqual(kernels_of(fatbin(old, new, hopper, plain)), ["for_90"])
        self.assertEqual(kernels_of(fatbin(old, hopper, new, plain, specific)), ["for_90a"])
        self.assertEqual(kernels_of(fatbin(new, hopper), gpu=100), ["for_90"])
        self.assertEqual(kernels_of(fatbin(old, new), architecture=75, gpu=86), ["for_75"])
        self.assertEqual(kernels_of(fatbin(old, plain)), ["swaps", "counts"])
        without_ptx = entry(CUBIN, 90, IMAGES["lines.cubin"].replace(b"ptx_txt", b"ptx_not"), SPECIFIC)
        for image in fatbin(old, new, without_ptx), fatbin(ptx_entry("120")), fatbin(old), fatbin():
            self.assertEqual(self.status_of(image), EMPTY)

    def test_what_was_assembled_without_fusing_is_not_fused(self):
        body = "mul.ftz.f32 %f1, %f1, %f1; add.rz.f32 %f1, %f1, %f1; add.s32 %r1, %r1, 1;"
        for options, first in (b" --fmad false ", "mul.rn.ftz.f32"), (b"", "mul.ftz.f32"):
            outline = Twin(fatbin(ptx_entry("90", body, options=options)), "for_90", "lifetime").outline()
            self.assertEqual([line.split()[0] for line in outline[1:4]], [first, "add.rz.f32", "add.s32"])
        fusable = IMAGES["lines.cubin"].replace(b"mul.rn.f32", b"mul.f32   ")
        self.assertNotEqual(fusable, IMAGES["lines.cubin"])
        self.assertIn("mul.rn.f32", Twin(fusable, "swaps", "lifetime").text)

    def test_a_cut_image_is_left_alone(self):
        ptx, cubin = IMAGES["lines.ptx"], IMAGES["lines.cubin"]
        needed = {"lines.ptx": ptx.rindex(b"ret;"), "lines.cubin": struct.unpack_from("<Q", cubin, 0x28)[0]}
        for name, image in IMAGES.items():
            whole = needed.get(name, len(image))
            for size in [*range(0, 20, 3), whole - 1, *random.Random(1).sample(range(whole), 20)]:
                with self.subTest(name, size=size), self.assertRaises(LeftAlone) as caught:
                    Twin(image[:size], "counts", "lifetime")
                self.assertIn(caught.exception.status, (FORMAT, EMPTY))

    def test_a_foreign_or_damaged_image_is_left_alone(self):
        noise = random.Random(1).randbytes(4000)
        table = b"\x02\x00" + IMAGES["lines.cubin"].split(b"\x01\x01\xfb\x0e\x0a")[0][-4:] + b"\x01\x01\xfb\x0e\x0a"
        for image in (noise, b"\x7fELF" + noise, b"int main() { return 0; }", fatbin(noise),
                      fatbin(entry(PTX, 90, noise, 0x2000)), fatbin(entry(PTX, 90, noise, 0x8000)),
                      IMAGES["lines.cubin"].replace(table, b"\x05" + table[1:])):
            self.assertEqual(self.status_of(image), FORMAT, image[:20])
