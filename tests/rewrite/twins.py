"""Runs the rewriter, and reads what it makes."""
import os
import pathlib
import re
import runpy
import struct
import subprocess
import tempfile

FIXTURES = pathlib.Path(__file__).parent / "fixtures"
Marker = runpy.run_path(FIXTURES.parents[2] / "src/python/warpclock/_markers/placeholder.py")["Marker"]
TRITON = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "warpclock/triton/bin/python"
DONE, ARGUMENT, FORMAT, LIMIT, EMPTY = 1, 2, 5, 7, 12


class LeftAlone(Exception):
    def __init__(self, status, reason):
        super().__init__(f"status {status}: {reason}")
        self.status, self.reason = status, reason


def run(image, gpu, architecture, *arguments):
    with tempfile.NamedTemporaryFile() as file:
        file.write(image if isinstance(image, bytes) else image.encode())
        file.flush()
        command = [os.environ["REWRITE_IMAGE"], file.name, str(gpu or architecture), str(architecture), *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode != 0:
        assert done.stdout == "" and done.stderr.count("\n") == 1, done
        raise LeftAlone(done.returncode, done.stderr.strip())
    return done.stdout


def kernels_of(image, architecture=90, gpu=None):
    return run(image, gpu, architecture).split()


class Twin:
    def __init__(self, image, kernel, *plan, architecture=90, gpu=None, registers=0):
        self.text = run(image, gpu, architecture, kernel, str(registers), *plan)
        self.found, self.unsure = map(int, re.match(r"// found (\d+), unsure (\d+)", self.text).groups())
        self.steering = sorted(re.search(r", steered by(.*)", self.text)[1].split())
        self.kernel, *self.sections = map(description, re.findall(r"_text\[\d+\] = \{(.*?)\}", self.text))
        self.notes = re.findall(r"// note: (.*)", self.text)
        self.names = [name for name, _, _ in self.sections]

    def outline(self):
        """The kernel's statements, with ENTER, BEGIN region, END region name and EXIT for its markers."""
        text = self.text[self.text.index(".reg .b64 wclk_cursor") :]
        block = r"\{ \.reg \.b32 wclk_bank;.*\n"
        text = re.sub(block + r".*wclk_kernel,.*\n.*\n", lambda m: "EXIT\n" if "PARK:" in m[0] else "ENTER\n", text)
        text = re.sub(block + r".*mov\.b64 wclk_start_(\d+),.*", r"BEGIN \1", text)
        text = re.sub(block + r".*\n.*wclk_start_(\d+).*wclk_site_(\d+).*\n.*\n.*",
                      lambda m: f"END {m[1]} {self.names[int(m[2])]}", text)
        return [" ".join(line.split()) for line in text.splitlines() if not line.startswith(".reg")]

    def inside(self, name):
        """The opcodes between each begin of this section and the next end in the text."""
        lines = self.outline()
        regions = dict.fromkeys(line.split()[1] for line in lines if re.fullmatch(rf"END \d+ {re.escape(name)}", line))
        spans = []
        for region in regions:
            rest = lines[lines.index(f"BEGIN {region}") :]
            code = rest[: rest.index(f"END {region} {name}")]
            spans.append([re.match(r"(@\S+ )?([^ ;]+)", line)[2] for line in code if line.endswith(";")])
        return spans


def description(numbers):
    data = bytes(map(int, numbers.split(",")))
    magic, _, line, name_bytes, file_bytes, label_bytes, _ = struct.unpack_from("<7I", data)
    assert magic == 0x6B6C6377 and len(data) == 28 + name_bytes + file_bytes + label_bytes
    name, file, _, _ = data[28:].decode().split("\0")
    return name, file, line


def marker(kind, name, line, last_line=0, value=None, **more):
    """A placeholder, as the markers in Python write it."""
    return Marker(kind, name, "/src/k.cu", line, last_line).ptx(value, **more) + "\n"


def module(body, before="", head="", target="sm_90"):
    """Of one kernel, `k`, whose source is k.cu."""
    return f""".version 8.0
.target {target}
.address_size 64
{before}
.visible .entry k(.param .u64 data) {head}
{{
.reg .pred %p<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .f32 %f<9>;
{body}
}}
.file 1 "/src/k.cu"
.file 2 "/src/helper.h"
"""
