"""machine_code.py BENCH_OVERHEAD NVCC: holds the markers' machine code to what the documented costs rest on."""

import contextlib
import itertools
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import sass

# For CUDA 13.0 and sm_90: on the usual path, and with the rare one. Lower them when a marker shrinks.
MOST_INSTRUCTIONS = {"warpclock default": (16, 95), "warpclock lean": (13, 13)}
MODES = ["-DDEFAULT", "-DWCLK_LEAN", "-DWCLK_HISTOGRAM", "-DWCLK_FLIGHT"]
# What ptxas itself leaves between a barrier and a store. An earlier clock read would miss the wait.
BARRIER_DELAY_CYCLES = {"sm_75": 5, "sm_80": 6, "sm_90": 6, "sm_100": 6, "sm_120": 6}


def usual_path_is_short_and_plain(binary):
    spans = sass.spans(binary)
    for name, (most_usual, most_in_all) in MOST_INSTRUCTIONS.items():
        span = spans[name]
        texts = [instruction.text for instruction in span.usual_path]
        print(f"{name}: {span.usual_instructions} instructions a span, {span.all_instructions} with its rare path")
        assert span.usual_instructions <= most_usual, "\n".join(texts)
        assert span.all_instructions <= most_in_all
        assert sum("CS2R" in text and "SR_CLOCKLO" in text for text in texts) == 2
        assert not [text for text in texts if re.search(r"MEMBAR|FENCE|ATOM|RED|CALL|CS2R\.32|S2UR|STL|LDL", text)]


@contextlib.contextmanager
def built(nvcc, source, arch, mode, kind):
    here = Path(__file__).parent
    with tempfile.NamedTemporaryFile(suffix=f".{kind}") as output:
        flags = [f"-arch={arch}", mode, f"-I{here}/../../include", f"-{kind}", "-o", output.name]
        subprocess.run([nvcc, *flags, here / source], check=True)
        yield output.name


def compiled(nvcc, source, arch, mode, *kernels):
    with built(nvcc, source, arch, mode, "cubin") as cubin:
        return [sass.functions(cubin, kernel)[0] for kernel in kernels]


def between_clock_reads(code):
    """The listing, cut at each clock read."""
    return "\n".join(instruction.text for instruction in code).split("SR_CLOCKLO")


def work_stays_in_its_section(nvcc):
    for mode in MODES:
        kernels = compiled(nvcc, "sections.cu", "sm_90", mode, "unpinned", "pinned_const")
        # A stretch that is a section has no store of a record in it, and no rare path.
        fmas = [
            [text.count("FFMA") for text in between_clock_reads(code) if "FFMA" in text and "STG" not in text]
            for code in kernels
        ]
        print(mode, fmas)
        assert fmas == [[512, 16], [64]]


def the_compiler_sees_no_branch(nvcc):
    """It would sink work past one, as far as the work's first use. Its own labels are the only ones with a $."""
    for mode in MODES:
        with built(nvcc, "sections.cu", "sm_90", mode, "ptx") as ptx:
            kernels = Path(ptx).read_text().split(".entry")
        (kernel,) = (text for text in kernels if "every_marker" in text.partition("(")[0])
        assert "%clock64" in kernel and "$L__BB" not in kernel, mode


def first_section_does_not_wait_for_the_ring(nvcc):
    """Any use of what the entry's atomics return, even a copy, would hold up the kernel's first loads."""
    for mode in ["-DDEFAULT", "-DWCLK_LEAN"]:
        stretches = between_clock_reads(*compiled(nvcc, "sections.cu", "sm_90", mode, "short_warps"))
        entry = next(index for index, text in enumerate(stretches) if "EXCH" in text)
        cursor, key = (int(number) for number in re.findall(r"ATOMG\S* PT, R(\d+)", stretches[entry]))
        until_first_end = stretches[entry].rpartition("ATOMG")[2].partition("\n")[2] + stretches[entry + 1]
        assert "LDG" in until_first_end
        assert not re.search(rf"\bR({cursor}|{cursor + 1}|{key})\b", until_first_end), until_first_end


def gaps_after_barriers(code):
    """The cycles from each barrier to the next clock read in the listing."""
    cycles = None
    for instruction in code:
        if "SR_CLOCKLO" in instruction.text and cycles is not None:
            yield cycles
            cycles = None
        if "BAR.SYNC" in instruction.text:
            cycles = 0
        if cycles is not None:
            cycles += instruction.stall_cycles


def no_clock_read_slips_behind_a_barrier(nvcc):
    for arch, mode in itertools.product(BARRIER_DELAY_CYCLES, MODES):
        gaps = list(gaps_after_barriers(*compiled(nvcc, "barriers.cu", arch, mode, "after_barriers")))
        print(arch, mode, gaps)
        assert len(gaps) >= 5 and min(gaps) >= BARRIER_DELAY_CYCLES[arch]


if __name__ == "__main__":
    if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
        print("SKIP: cuobjdump or nvdisasm was not found")
        sys.exit(77)
    usual_path_is_short_and_plain(sys.argv[1])
    work_stays_in_its_section(sys.argv[2])
    the_compiler_sees_no_branch(sys.argv[2])
    first_section_does_not_wait_for_the_ring(sys.argv[2])
    no_clock_read_slips_behind_a_barrier(sys.argv[2])
