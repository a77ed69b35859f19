"""What a reader sees of a page in Chromium, and does to it with a mouse and keys."""

import csv
import io
import json
import os
import random
import subprocess

import test_timers
from browser import CHROMIUM, TWO_FRAMES, Browser
from harness import require
from pages import HOSTILE, PageTest, contested, crowded, script
from test_report import NESTED, head

# The margins around each chart's plot: left, top, right and bottom.
MARGINS = {
    "histogram": (52, 26, 12, 40),
    "heat": (58, 26, 12, 40),
    "occupancy": (52, 26, 12, 40),
    "sms": (170, 0, 12, 18),
    "residents": (132, 8, 12, 8),
    "warps": (132, 2, 12, 24),
}


class Page(PageTest):
    @classmethod
    def setUpClass(cls):
        require(CHROMIUM, "chromium")
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, *arguments, **options):
        self.browser.open(self.page(*arguments), **options)
        self.assertEqual(self.browser.errors(), [])

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def each(self, selector, expression):
        return self.browser.js(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => {expression})")

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "node.innerText")]

    def press(self, selector, text):
        self.assertIn(True, self.each(selector, f"node.innerText.startsWith({json.dumps(text)}) && !node.click()"))
        self.browser.js(TWO_FRAMES)

    def point(self, chart, across, down):
        """A place on the screen, given as fractions of a chart's plot."""
        [box] = self.each(f"canvas.{chart}", "node.getBoundingClientRect().toJSON()")
        left, top, right, bottom = MARGINS[chart]
        return (
            box["left"] + left + across * (box["width"] - left - right),
            box["top"] + top + down * (box["height"] - top - bottom),
        )

    def tip(self, *place):
        self.browser.mouse("mouseMoved", *self.point(*place))
        return "".join(self.texts(".tooltip:not([hidden])"))

    def drag(self, start, end):
        self.browser.mouse("mousePressed", *start, button="left", clickCount=1)
        self.browser.mouse("mouseMoved", *end, button="left", buttons=1)
        self.browser.mouse("mouseReleased", *end, button="left", clickCount=1)

    def click(self, *place):
        self.drag(self.point(*place), self.point(*place))

    def colour(self, chart, across, down):
        x, y = self.point(chart, across, down)
        return self.each(
            f"canvas.{chart}",
            f"""[...node.getContext('2d').getImageData(
            {x} - node.getBoundingClientRect().left, {y} - node.getBoundingClientRect().top, 1, 1).data]""",
        )[0]

    def test_timers_have_their_own_tables_and_a_histogram_with_or_without_sections(self):
        for kernel, sections in ((test_timers.KERNEL, 1), ("", 0)):
            self.open(self.recording(test_timers.job(kernel=kernel)))
            self.assertIn("Wall time 2.50 s", self.texts(".fact"))
            self.assertEqual(self.texts("#timers h2"), ["Host timers", "Stream timers", "All kernels"])
            self.assertEqual(self.texts("#timers tbody tr")[0], "step 2.70 ms 3" + " 900 µs" * 7)
            self.assertEqual(len(self.texts("#sections tbody tr")), sections)
            self.each("#timers tbody tr", "node.innerText.includes('copy') && node.click()")
            self.assertIn("copy 3 calls", self.texts("#detail .heading")[0])
            self.assertEqual(self.each("#detail canvas", "node.className"), ["histogram"])

    def test_the_page_asks_for_nothing_but_itself(self):
        self.open(self.recording(script()))
        self.assertEqual(
            [sent["request"]["url"] for sent in self.browser.heard("Network.requestWillBeSent")],
            [(self.folder / "out.html").resolve().as_uri()],
        )
        self.assertEqual(
            self.each("section", "node.id"), ["run", "kernels", "sections", "detail", "sms", "timeline", "sched"]
        )

    def test_the_summary_sorts_as_numbers_and_comes_back(self):
        self.open(self.write("section,cycles\na,90\nb,1000\nc,200\n"))
        for order in ("bca", "acb", "abc"):
            self.press("#sections th button", "p50")
            self.assertEqual("".join(self.texts("#sections .name")), order)
        self.press("#sections tbody tr", "c")
        self.assertEqual(self.texts("#detail h2"), ["c"])

    def test_units_and_percentiles_follow_the_options(self):
        recording = self.recording(script())
        for unit, shown in (("both", "100 50.0 ns"), ("cycles", "100"), ("time", "50.0 ns"), ("us", "0.0500 µs")):
            self.open(recording, "-s", "inner", "--unit", unit, "--percentiles", "75")
            row = dict(zip(self.texts("#sections th"), self.texts("#sections td")))
            self.assertEqual((row["p75"], "p50" in row), (shown, False))
        self.assertEqual(self.each("canvas.histogram", "node.ariaLabel"), ["Histogram of 1 span: p75 0.0500 µs"])

    def test_filters_groups_pairs_and_subtraction_are_shown(self):
        recording = self.recording(script())
        self.open(recording, "--sm", "0-3,7-", "-s", "outer", "--by", "sm", "--subtract-overhead")
        self.assertRegex(self.texts("#run")[0], "--section outer --sm 0-3,7- 2 spans pass .* cost is subtracted")
        self.press(".groups tbody tr", "sm 3")
        self.assertIn("1 span: p50 1,180 cycles", self.each("canvas.histogram", "node.ariaLabel")[0])
        self.open(recording, "--between", "send", "wake")
        self.assertRegex(self.tip("warps", 0.5, 0.5), "^send -> wake lasts 300 cycles · 150 ns")

    def test_a_baseline_stands_beside_the_kernels_own_figures(self):
        self.open(self.recording(head() + "baseline 1000 1520 24 0 4 3\n" + NESTED))
        self.assertRegex(self.texts("#kernels tbody tr")[0], r"\+52\.0% 32 was 24 0 was 0 3 was 4 17\.6% 39\.0%")
        self.assertIn("-DWCLK_LEAN", self.texts("#kernels p.hint")[0])

    def test_every_warning_and_drop_is_shown(self):
        at_floor = "".join(
            f"section 0 {20 + n} empty{n}\nwarp 2 {n} 0 0\nspans {5 + n} 0 20 -1 1 0\n" for n in range(5)
        )
        recording = self.recording(script(dropped=30) + at_floor)
        self.open(recording)
        messages = [warning["message"] for warning in self.report(recording)["warnings"]]
        self.assertEqual(len(messages), 6)
        self.assertEqual(self.each("#warnings .warning span", "node.textContent"), messages)
        self.assertEqual(self.texts(".fact.alert"), ["Dropped 30 75.0% of all spans"])
        self.assertEqual(len(self.texts("#sections td .flag")), 9)

    def test_a_histogram_has_its_modes_in_place_on_both_axes(self):
        self.open(self.write("section,cycles\n" + "s,100\n" * 80 + "s,1000\n" * 15 + "s,10000\n" * 5))
        middle = "1,000 to 1,003 cycles spans 15 (15.0%) faster 80 slower 5 p90 1,001 cycles"
        self.assertEqual((self.tip("histogram", 0.5, 0.5), self.tip("histogram", 0.1, 0.5)), (middle, ""))
        self.press("[aria-label=latency] button", "linear")
        self.assertEqual((self.tip("histogram", 0.5, 0.5), self.tip("histogram", 0.1, 0.5)), ("", middle))

    def test_bars_hold_every_span_and_stand_where_their_spans_lie(self):
        chance = random.Random(2)
        ranges = [sorted(chance.uniform(0, top) for _ in "ab") for top in (4, 9, 12, 40) for _ in range(10)]
        self.open(
            self.write(
                "section,cycles\n"
                + "".join(
                    f"s{n},{int(2 ** chance.uniform(*bits)) - 1}\n" for n, bits in enumerate(ranges) for _ in range(200)
                )
            )
        )
        for bars in self.browser.js("""modules.model.sections.flatMap(stats => ['log', 'linear'].map(kind =>
                modules.bars.barsOf(stats, modules.bars.edgesOf(kind, stats.bins[0], stats.bins.at(-2), 90, stats))))"""):
            self.assertEqual(sum(bar["count"] for bar in bars), 200)
            self.assertEqual([bar for bar in bars if not bar["from"] <= bar["low"] <= bar["high"] < bar["to"]], [])

    def test_a_far_outlier_is_counted_beside_a_linear_axis(self):
        self.open(self.write("section,cycles\n" + "s,100\ns,200\n" * 1000 + "s,1048576\n"))
        self.press("[aria-label=latency] button", "linear")
        self.assertRegex(self.tip("histogram", 0.99, 0.5), r"^1,048,576 cycles spans 1 \(<0.1%\) faster 2,000")

    def test_the_maps_point_at_the_slow_span_and_its_sm(self):
        self.open(self.recording(script()))
        self.assertRegex(
            self.tip("heat", 500 / 1210, 0.005), "^1 span latency 1,1.. to 1,200 cycles start 495 ns to 506 ns"
        )
        self.assertRegex(self.tip("sms", 0.07, 0.25), "^outer on SM 3 count 1 mean 1,200 cycles .* 1.500×$")
        self.click("sms", 0.07, 0.25)
        self.assertEqual(self.each("canvas.warps", "node.ariaLabel"), ["1 span of 1 warp on SM 3"])

    def test_the_timeline_puts_spans_in_their_place_and_children_below(self):
        self.open(self.recording(script()))
        self.assertEqual(
            self.tip("warps", 140 / 1200, 0.5),
            "inner lasts 100 cycles · 50.0 ns starts at 120 ns value 7 role producer launch 0 block 0 warp 0 slot 4",
        )
        self.assertRegex(self.tip("warps", 250 / 1200, 0.1), "^outer lasts 400 cycles")
        self.assertRegex(self.tip("warps", 200 / 1200, 0.1), "^send starts at 200 ns")
        self.assertRegex(self.tip("warps", 450 / 1200, 0.1), "^warp lifetime lasts 1,000 cycles")
        self.assertEqual(
            [self.colour("warps", ns / 1200, 0.02) == [0, 114, 178, 255] for ns in (97, 103, 297, 303)],
            [False, True, True, False],
        )
        self.assertRegex(self.tip("residents", 0.25, 0.25), "^SM 0 .* resident warps 2$")
        self.assertRegex(self.tip("residents", 0.25, 0.75), "^SM 3 .* resident warps 0$")

    def test_a_warp_that_changes_role_is_one_resident_warp_in_one_row(self):
        rows = "a,span,load,0,0,0,0,400\nb,span,store,0,0,0,500,400\nlife,lifetime,store,0,0,0,0,1000\n"
        self.open(self.write("section,kind,role,sm,block,warp,start,cycles\n" + rows))
        self.assertRegex(self.tip("residents", 0.2, 0.5), " resident warps 1$")
        self.assertEqual(self.each("canvas.warps", "node.ariaLabel"), ["2 spans of 1 warp on SM 0"])
        self.assertRegex(self.tip("warps", 0.2, 0.5), "^a lasts .* role load ")
        self.assertRegex(self.tip("warps", 0.7, 0.5), "^b lasts .* role store ")

    def test_spans_that_overlap_only_by_the_timelines_error_are_not_drawn_as_nested(self):
        self.open(
            self.write("section,warp,start,cycles,start_ns,ns\na,0,0,200,0,100\nb,0,200,8,90,4\nc,0,208,200,100,100\n")
        )
        self.assertRegex(self.tip("warps", 0.25, 0.75), "^a lasts")

    def test_the_timeline_zooms_about_the_pointer_and_pans(self):
        self.open(self.recording(script()))
        self.browser.mouse("mouseWheel", *self.point("warps", 0.5, 0.5), deltaX=0, deltaY=-200, modifiers=2)
        self.assertEqual(self.texts(".shown"), ["300 ns to 900 ns"])
        self.drag(self.point("residents", 0.25, 0.75), self.point("residents", 0.5, 0.75))
        self.assertEqual(self.texts(".shown"), ["150 ns to 750 ns"])
        self.assertRegex(self.tip("warps", 0.2, 0.1), "^outer lasts 400 cycles")
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="d")
        self.browser.js(TWO_FRAMES)
        self.assertEqual(self.texts(".shown"), ["270 ns to 870 ns"])
        self.press("#timeline button", "fit")
        self.assertEqual(self.texts(".shown"), ["0 ns to 1.20 µs"])

    def test_an_outlier_leads_to_its_span(self):
        self.open(self.recording(script()), "--outliers", "1")
        self.press("#outliers td button", "show")
        self.assertRegex(self.tip("warps", 0.6, 0.5), "^outer lasts 1,200 cycles")

    def test_scheduling_shows_figures_that_were_worked_out_on_paper(self):
        self.open(self.recording(contested()))
        self.assertRegex(self.texts(".remark")[0], "launch 0: 125 ns, 25.0% of its time.* SM 0, whose last block was 0")
        self.assertEqual(self.texts(".launches tbody tr")[0], "0 500 ns 2 2 1 1.000 2 250 ns 125 ns 25.0%")
        self.assertEqual(
            self.texts(".fairness tbody tr")[0], "outer 2.00 0.80 0.50 1.50 300 launch 0, block 0, warp 0, SM 0"
        )
        self.assertEqual(self.texts(".barriers tbody tr"), ["barrier 1 2.0 40 40 40 1 100.0%"])
        self.assertEqual(self.each(".barriers td div", "node.title"), ["warp 0: 0.0%\nwarp 1: 100.0%"])
        self.assertEqual(self.texts(".pairs tbody tr"), ["outer barrier 15.0% 0.0% 5.0% 80.0%"])
        self.assertEqual(self.texts("#sched .flag, #sched .warning"), [])

    def test_occupancy_leaves_out_the_pause_and_can_show_one_scheduler(self):
        def warps():
            return [self.tip("occupancy", across, 0.5).split()[0] for across in (0.2, 0.5, 0.8)]

        self.open(self.recording(contested()))
        self.assertEqual(warps(), ["1.50", "1.00", "0.50"])
        self.assertIn("pause cut out 99.5 µs", self.tip("occupancy", 133.5 / 200, 0.5))
        self.assertEqual([self.colour("occupancy", across, 0.35)[3] for across in (0.2, 0.5)], [255, 0])
        self.each("#sched select", "(node.selectedIndex = 2, node.dispatchEvent(new Event('change')))")
        self.assertEqual(warps(), ["0.50", "0.00", "0.00"])

    def test_lost_spans_flag_each_part_of_scheduling_and_say_how(self):
        self.open(self.recording(contested(dropped=3)))
        self.assertEqual(self.texts("#sched .flag"), ["!"] * 5)
        self.assertEqual(self.texts("#sched .warning code"), ["biased"] * 5)
        self.assertRegex(self.texts("#sched")[0], "occupancy reads low.*skew reads low.*overlap reads low")

    def test_what_is_left_out_is_said_and_is_not_drawn_as_idle(self):
        self.open(self.recording(crowded(100_000)))
        self.assertIn("holds 250,000 of 300,000 spans", self.texts("#thinned")[0])
        self.assertNotIn("no room", self.texts("#timeline")[0])
        self.assertNotIn("left out", self.tip("residents", 0.45, 0.9))
        self.assertIn("its spans left out", self.tip("residents", 0.55, 0.9))
        self.click("residents", 0.5, 0.9)
        self.assertIn("add --launch 0 --sm 2.", self.texts("#timeline")[0])

    def test_long_lists_say_how_much_they_lack(self):
        self.open(self.write("section,cycles\n" + "".join(f"s{n},{n}\n" for n in range(600))))
        self.assertRegex(self.texts("#thinned")[0], "512 of 600 sections.* Only the 48 largest")
        self.press("#sections button", "Show all 512")
        self.assertEqual(set(self.texts("#sections .name")), {f"s{n}" for n in range(88, 600)})

    def test_a_csv_shows_what_its_columns_allow_and_names_those_it_lacks(self):
        for content, charts, advice in (
            ("section,cycles\ns,0\n", "histogram", "start_ns"),
            ("section,ns\ns,2.5\n", "histogram", "sm column"),
            ("section,sm,cycles\ns,1,5\n", "histogram sms", "start_ns"),
            ("section,start,end\ns,5,5\n", "histogram heat residents warps", "one counter"),
            ("section,start_ns,end_ns\ns,5,9\n", "histogram heat residents warps", "name no warp"),
            ("section,start_ns,ns\ns,5,9\ns,,9\n", "histogram heat residents warps", "lack 1 span"),
            ("section,cycles,ns\ns,5,\ns,,9\n", "", "mixed_units"),
            ("section,kind,cycles\ns,mark,0\n", "", "1 mark"),
            ("section,kind,start,cycles\n,lifetime,0,9\n", "residents warps", "no_spans"),
        ):
            with self.subTest(content):
                self.open(self.write(content), "--by", "sm,block,value", "--outliers", "2")
                self.assertEqual(self.each("canvas", "node.classList[0]"), charts.split())
                self.assertIn(advice, self.texts("main")[0])
                self.assertNotRegex(self.texts("main")[0], "NaN|null|undefined|Infinity|false")

    def test_a_recording_of_histograms_gets_a_page_that_says_what_it_lacks(self):
        subprocess.run([os.environ["MAKE_BINNED"], "in.wclk"], cwd=self.folder, check=True)
        self.open("in.wclk")
        self.assertRegex("".join(self.each("canvas", "node.ariaLabel")), "^Histogram of 100 spans: p50 50 cycles[^H]*$")
        self.assertIn("no maps and no timeline for 1 section", self.texts("#thinned")[0])
        self.assertIn("no part on scheduling: sched needs single spans", self.texts("#thinned")[0])
        self.assertIn("a sample of 1 in 16", self.texts("#warnings")[0])
        self.open("in.wclk", self.recording(script(), "spans.wclk"))
        self.assertEqual(self.each("canvas.warps", "node.ariaLabel"), ["4 spans of 2 warps on GPU 1 · SM 0"])

    def test_hostile_names_stay_text(self):
        shown = {name: name for name in HOSTILE} | {
            "a\nb\x1b[31m\u202ec": "a\\x0ab\\x1b[31m\\xe2\\x80\\xaec",
            "é\udcff": "é\\xff",
        }
        self.write("".join(f"clock64(); // {name}\n" for name in HOSTILE if '"' not in name), "k.cu")
        rows = io.StringIO()
        csv.writer(rows).writerows(
            [["section", "kernel", "role", "file", "line", "sm", "start_ns", "ns"]]
            + [[name, name, name, f"{name}/k.cu", 1, 0, 0, 5] for name in shown]
        )
        self.open(self.write(rows.getvalue().encode(errors="surrogateescape")), "--by", "role", "--outliers", "9")
        names = self.each("#sections .name", "node.textContent")
        self.assertCountEqual(names, shown.values())
        for index, name in enumerate(names):
            self.browser.js(f"document.querySelectorAll('#sections tbody tr')[{index}].click()")
            self.assertEqual(self.each("#detail h2, .groups td.text", "node.textContent"), [name, name])
            self.assertIn(f"role {name}", self.tip("warps", 0.5, 0.5))
            self.assertIn(HOSTILE[0], self.texts(".source")[0])
        self.assertEqual(self.browser.js("[window.ran, document.scripts.length, document.images.length]"), [None, 2, 0])

    def test_hostile_names_stay_text_in_scheduling(self):
        self.open(self.recording(contested().replace("outer", HOSTILE[2]).replace("barrier", f"barrier{HOSTILE[0]}")))
        self.assertEqual(self.each(".pairs .name", "node.textContent"), [HOSTILE[2], f"barrier{HOSTILE[0]}"])
        self.assertEqual(self.browser.js("[window.ran, document.scripts.length, document.images.length]"), [None, 2, 0])

    def test_the_theme_follows_the_system_until_one_is_chosen(self):
        def colours():
            return self.each("body", "getComputedStyle(node).backgroundColor")[0], self.colour("warps", 0.24, 0.02)

        self.open(self.recording(script()), theme="dark")
        self.assertEqual(colours(), ("rgb(14, 17, 22)", [22, 131, 199, 255]))
        self.press("nav button", "light")
        self.assertEqual(colours(), ("rgb(244, 245, 247)", [0, 114, 178, 255]))

    def test_a_narrow_window_does_not_scroll_sideways(self):
        self.open(self.recording(script(dropped=3).replace("outer", "long" * 200)), "--by", "role", width=400)
        self.assertEqual(self.browser.js("document.documentElement.scrollWidth"), 400)
