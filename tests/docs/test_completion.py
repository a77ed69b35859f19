"""Types into an interactive bash, presses Tab, and reads what the line has become."""

import os
import re
import subprocess
from pathlib import Path

from harness import CliTest, require
from usage import options_of, verbs

SHOW_LINE = "\x14\x15"  # bound below, and then the line is erased
INSERT_ALL = "\x1b*"


class Bash(CliTest):
    start = ""

    def complete(self, lines, key="\t"):
        for name in "run.wclk", "two words.wclk", "gemm":
            (self.folder / self.write("", name)).chmod(0o755)
        script = self.write(self.cli("--bash-completion").stdout, ".completion")
        keys = f"{self.start}\nsource {script}\nbind -x '\"\\C-t\": echo \"<$READLINE_LINE>\"'\n"
        keys += "".join(f"warpclock {line}{key}{SHOW_LINE}" for line in lines)
        done = subprocess.run(
            ["bash", "--norc", "--noprofile", "-i"],
            input=keys + "exit\n",
            env={"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "dumb", "INPUTRC": os.devnull},
            cwd=self.folder,
            capture_output=True,
            text=True,
            start_new_session=True,  # so that it leaves the tester's terminal alone
            timeout=60,
            check=False,
        )
        self.assertNotRegex(done.stderr, r"bash: (?!cannot set terminal|no job control)")
        completed = re.findall(r"<warpclock (.*?) ?>", done.stdout)
        self.assertEqual(len(completed), len(lines), done.stderr)
        return completed

    def check(self, *cases):
        """What Tab is to add follows the | in each case."""
        typed = [case.split("|")[0] for case in cases]
        self.assertEqual(self.complete(typed), [case.replace("|", "").rstrip() for case in cases])

    def test_every_verb_option_and_choice_is_offered(self):
        offers = {"": verbs()}
        for verb in verbs():
            options = options_of(verb)
            offers[f"{verb} -"] = [name for name in options if name.startswith("--")]
            for name, values in options.items():
                if "|" in "".join(values):
                    offers[f"{verb} {name} "] = values[0].split("|")
        self.assertIn("json", offers["report -f "])
        for (typed, wanted), line in zip(offers.items(), self.complete(list(offers), INSERT_ALL)):
            self.assertCountEqual(line.split()[typed.count(" ") :], wanted, typed)

    def test_words_are_finished(self):
        self.check("rep|ort", "--vers|ion", "help sch|ed", "report x --form|at", "report --format j|son")
        self.check("report --format=j|son", "diff --fail-above p50=5% -f m|arkdown")
        self.assertEqual(self.complete(["where --format="], INSERT_ALL), ["where --format=csv json markdown text"])

    def test_files_are_offered_only_where_one_belongs(self):
        self.check("report ru|n.wclk", r"report tw|o\ words.wclk", "report -o ru|n.wclk", "report --output=ru|n.wclk")
        self.check("report --sm ru|", "doctor ru|", "report --between a ru|", "report --between a b ru|n.wclk")
        self.check("report --between=a ru|", "report --self ru|n.wclk", "report -- --form|", "nonsense ru|")

    def test_a_command_follows_record(self):
        self.check("record -- mapfil|e", "record -o x:y --skip=2 mapfil|e", "record -- ./ge|mm")
        self.check("record --are|na", "record -- ./gemm --are|", "record ./gemm --are|", "record -- ./gemm ru|n.wclk")


class BashCompletion(Bash):
    """The same with the bash-completion package loaded."""

    @classmethod
    def setUpClass(cls):
        package = Path("/usr/share/bash-completion/bash_completion")
        require(package.exists(), "bash-completion")
        cls.start = f"source {package}; complete -W --fast solver"

    def test_the_commands_own_completion_takes_over(self):
        self.check("record --skip=2 -- solver --f|ast")
