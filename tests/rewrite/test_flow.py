"""Walks random kernels and their twins side by side. Branches are taken by a seeded coin."""
import collections
import random
import re
import unittest

from twins import Twin, module

KERNELS, WALKS, MOST_STEPS = 150, 4, 60


def random_kernel(seed):
    """Each block has the line 10 + its number, and one store that tells it apart."""
    dice = random.Random(seed)
    count = dice.randint(1, 9)
    lines, successors = [".loc 1 1 0"], []
    for block in range(count):
        a, b, c = (dice.randrange(count) for _ in range(3))
        ending, targets = dice.choice([
            ([], [block + 1]),
            ([f"@%p1 bra B{a};"], [a, block + 1]),
            ([f"@!%p1 bra B{a};"], [a, block + 1]),
            ([f"@%p1 bra B{a};", f"bra.uni B{b};"], [a, b]),
            ([f"bra B{a};"], [a]),
            (["@%p1 ret;"], [block + 1]),
            (["exit;"], []),
            ([f"T{block}: .branchtargets B{a}, B{b}, B{c};", f"brx.idx %r1, T{block};"], [a, b, c]),
        ])
        lines += [f"B{block}:", f".loc 1 {10 + block} 0", f"st.global.u32 [%rd1], {block};"]
        lines += ["bar.sync 0;"] * dice.randint(0, 1) + ending
        successors.append([target for target in targets if target < count])
    return "\n".join(lines), successors


def reachable(successors, without=None):
    seen, waiting = set(), [0]
    while waiting:
        block = waiting.pop()
        if block != without and block not in seen:
            seen.add(block)
            waiting += successors[block]
    return seen


def natural_heads(successors):
    """By the textbook: those that dominate a block that jumps to them."""
    return {head for block in reachable(successors) for head in successors[block]
            if block not in reachable(successors, without=head)}


def walk(lines, seed):
    """Yields the statements that do not steer."""
    coin = random.Random(seed)
    lines = [part for line in lines for part in re.split(r"(?<=:) ", line)]
    at = 0
    while at < len(lines):
        guard, statement = re.fullmatch(r"(@\S+ )?(.*)", lines[at]).groups()
        at += 1
        if guard and (coin.random() < 0.5) == ("!" in guard):
            continue
        if statement in ("ret;", "exit;"):
            return
        if statement.startswith("brx"):
            table = lines[lines.index(statement.split()[-1][:-1] + ":") + 1]
            at = lines.index(coin.choice(re.findall(r"\w+", table)[1:]) + ":")
        elif statement.startswith("bra"):
            at = lines.index(statement.split()[-1][:-1] + ":")
        elif not statement.endswith(":") and statement[0] not in ".}":
            yield statement


def is_marker(statement):
    return statement[0].isupper()


def first_steps(statements):
    steps = 0
    for statement in statements:
        steps += not is_marker(statement)
        if steps > MOST_STEPS:
            return
        yield statement


class Flow(unittest.TestCase):
    def check_walk(self, outline, body, heads, wanted_blocks, seed):
        names = dict(line.split(" ", 2)[1:] for line in outline if line.startswith("END"))
        steps = list(first_steps(walk(outline, seed)))
        work = [step for step in steps if not is_marker(step)]
        self.assertEqual(work, list(first_steps(walk(body.splitlines(), seed))))
        self.assertEqual([step for step in steps if step == "ENTER"], steps[:1])
        is_open, fresh, checked = set(), set(), collections.Counter()
        for step in steps:
            word, *rest = step.split()
            if word == "BEGIN":
                self.assertNotIn(rest[0], is_open)
                is_open.add(rest[0])
                fresh.add(rest[0])
            elif word == "END":
                is_open.remove(rest[0])
            elif word == "EXIT":
                self.assertEqual(is_open, set())
            elif word == "bar.sync":
                self.assertEqual(sum(names[region].startswith("barrier") for region in is_open & fresh), 1)
            elif word != "ENTER":
                block = int(rest[-1][:-1])
                # A region that is never left has no end to name it by.
                kinds = {region: names.get(region, "range").split()[0] for region in is_open}
                self.assertNotIn("barrier", kinds.values())
                self.assertEqual("range" in kinds.values(), block in wanted_blocks)
                self.assertEqual(sum(kinds[region] == "loop" for region in is_open & fresh), block in heads)
                checked.update(kinds.values())
                fresh.clear()
        if len(work) < MOST_STEPS:
            self.assertEqual(steps[-1], "EXIT")
        return checked

    def test_a_twin_does_the_same_work_and_its_spans_hold_exactly_their_code(self):
        checked = collections.Counter()
        for seed in range(KERNELS):
            body, successors = random_kernel(seed)
            first, last = sorted(random.Random(seed).choices(range(len(successors)), k=2))
            twin = Twin(module(body), "k", "loops,waits", f"range=k.cu:{10 + first}-{10 + last}")
            outline = twin.outline()
            for coin in range(WALKS):
                with self.subTest(kernel=seed, coin=coin):
                    checked += self.check_walk(outline, body, natural_heads(successors), range(first, last + 1), coin)
        self.assertGreater(min(checked["loop"], checked["range"]), 1000)
