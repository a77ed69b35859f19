"""compile_triton.py CASE: compiles the GPU tests' Triton kernels with no GPU. It leaves NAME.cubin, or prints an answer."""
import pathlib
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.experimental.gluon._runtime import GluonASTSource

sys.path.append(str(pathlib.Path(__file__).parents[1] / "gpu/markers"))


def build(name, kernel, types=("*fp32", "i32"), architecture=90, **constants):
    signature = dict(zip(kernel.arg_names, [*types, *["constexpr"] * len(constants)]))
    aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind[0] == "*"}
    source = (GluonASTSource if kernel.is_gluon() else triton.compiler.ASTSource)(kernel, signature, constants, aligned)
    made = triton.compile(source, GPUTarget("cuda", architecture, 32))
    pathlib.Path(f"{name}.cubin").write_bytes(made.asm["cubin"])
    return made


def proton():
    import with_proton

    build("scoped", with_proton.scoped)


def loops():
    import in_triton

    build("specialized", in_triton.specialized)
    for name, (flattens, specializes) in in_triton.LOOPS.items():
        build(name, in_triton.tiles, ["*fp16"] * 3 + ["i32"], FLATTEN=flattens, SPECIALIZE=specializes)
    build("blackwell", in_triton.tiles, ["*fp16"] * 3 + ["i32"], 100, FLATTEN=False, SPECIALIZE=False)


def switching():
    import in_triton
    from warpclock._markers import set_recording

    for is_on in False, True, False, True:
        set_recording(is_on)
        made = build("every_marker", in_triton.every_marker)
        print("wclk" in made.asm["ptx"], "inline_asm" in made.asm["ttir"], repr(triton.knobs.compilation.instrumentation_mode))


def mistakes():
    import warpclock.triton as wc
    from warpclock._markers import set_recording

    @triton.jit
    def mistaken(data, steps, WHICH: tl.constexpr):
        if WHICH == 0:
            wc.mark(steps)
        elif WHICH == 1:
            wc.mark("")
        elif WHICH == 2:
            wc.mark("m", tl.arange(0, 32))
        else:
            with wc.scope("s", tl.load(data)):
                pass

    for which in range(8):
        set_recording(which >= 4)
        try:
            build("mistaken", mistaken, WHICH=which % 4)
        except triton.CompilationError as error:
            print(str(error).splitlines()[-1])


globals()[sys.argv[1]]()
