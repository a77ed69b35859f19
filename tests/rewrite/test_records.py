"""Runs the code between a twin's placeholders and the header's own text, and looks at what it hands that text."""
import collections
import itertools
import operator
import os
import re
import unittest
import unittest.mock

from twins import Twin, marker, module

OPERATIONS = {"add": operator.add, "sub": operator.sub, "and": operator.and_, "setp.ne": operator.ne,
              "setp.eq": operator.eq, "selp": lambda a, b, which: a if which else b, "mov": lambda a: a}
BANK, SPAN, MARK, ROLE = 0x30040, 2, 4, 7
WORK = "st.global.u32 [%rd1], 1;\n"


def statements_of(twin):
    """The header's text for a record becomes RECORD, and that for a mark's two timers a plain pair of reads."""
    text = twin.text[twin.text.index(".reg .b64 wclk_cursor") :]
    text = re.sub(r".*wclk_kernel;.*\n.*", "", text)
    text = re.sub(r"(mov.pred wclk_is_role, \d;)\n.*", r"\1 RECORD;", text)
    text = re.sub(r"\{ \.reg \.b64 again;.*?\{l1, h1\}; \}", "mov.u64 wclk_a, %clock64; mov.u64 wclk_b, -1;", text)
    return [statement.strip("{} \n") for statement in re.sub(r"(\w):\n", r"\1:;", text).split(";")]


def records_of(twin, **given):
    """Each is (section, kind, start, end, value). The clock counts its reads, and a store takes 100 cycles."""
    state = collections.defaultdict(lambda: 0xBAD, {f"%{name}": value for name, value in given.items()})
    state.update({f"wclk_site_{i}": BANK + 8 * (i + 20) for i in range(len(twin.names))}, wclk_control=BANK)
    statements, records, clock = iter(statements_of(twin)), [], 0

    def read(text):
        return int(text, 0) if re.match(r"-?\d", text) else state[text]

    for statement in statements:
        opcode, *operands = re.findall(r"[^\s,{}]+", statement) or [""]
        operation = OPERATIONS.get(opcode.rpartition(".")[0])
        clock += 100 * opcode.startswith("st.global") + ("%clock64" in operands)
        state["%clock64"] = clock
        if opcode.startswith("@") and state[opcode[1:]]:
            list(itertools.takewhile(f"{operands[1]}:".__ne__, statements))
        elif opcode.startswith("mov.v"):
            parts = [[f"{name}.{part}" for part in "xyzw"[: int(opcode[5])]] if re.match("wclk_(ended|about)", name)
                     else [name] for name in operands]
            names = list(itertools.chain(*parts))
            state.update(zip(names[: len(names) // 2], map(read, names[len(names) // 2 :])))
        elif operation:
            state[operands[0]] = operation(*map(read, operands[1:]))
        elif opcode == "RECORD" and state["wclk_wanted"]:
            site, kind = divmod(state["wclk_head"], 8)
            kind -= state["wclk_valued"]
            assert (state["wclk_is_span"], state["wclk_is_role"]) == (kind == SPAN, kind == ROLE)
            value = state["wclk_value"] if state["wclk_valued"] else None
            records.append((twin.names[site - 20], kind, state["wclk_a"], state["wclk_b"], value))
    return records


def begin(name, value=None, line=1):
    return marker("begin", name, line, value=value)


def end(name, value=None):
    return marker("end", name, 9, value=value)


class Records(unittest.TestCase):
    def test_each_kind_has_its_times_and_its_value(self):
        body = (marker("role", "r", 1) + begin("a", "%r1") + begin("b", "%r1") + begin("c") + "mov.b32 %r1, 8;" + WORK
                + end("a") + end("b", "%r1") + end("c") + marker("mark", "m", 2) + marker("mark", "n", 3, value="%r1"))
        self.assertEqual(records_of(Twin(module(body), "k"), r1=7), [
            ("r", ROLE, 1, 1, None), ("a", SPAN, 2, 105, 7), ("b", SPAN, 3, 106, 8), ("c", SPAN, 4, 107, None),
            ("m", MARK, 108, -1, None), ("n", MARK, 109, -1, 8)])

    def test_an_end_records_only_a_span_that_is_open(self):
        body = f"@%p1 bra A; {begin('a')} A: {WORK} @%p2 bra B; {end('a')} B: {end('a', '5')}"
        twin = Twin(module(body), "k")
        for skips_begin, skips_end, wanted in ((1, 0, []), (1, 1, []), (0, 0, [("a", SPAN, 1, 102, None)]),
                                               (0, 1, [("a", SPAN, 1, 102, 5)])):
            self.assertEqual(records_of(twin, p1=skips_begin, p2=skips_end), wanted)

    @unittest.mock.patch.dict(os.environ, LEAN="1")
    def test_held_records_keep_their_own_times_and_values_even_of_one_name(self):
        body = begin("a", "1") + WORK + end("a") + begin("a", line=2) + WORK + end("a") + begin("b") + WORK + end("b", "3")
        self.assertEqual(records_of(Twin(module(body), "k")),
                         [("a", SPAN, 1, 102, 1), ("a", SPAN, 102, 203, None), ("b", SPAN, 203, 304, 3)])
