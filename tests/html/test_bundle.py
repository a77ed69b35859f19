"""The build's step that joins the page's modules into one script."""

import os
import subprocess
from pathlib import Path

from harness import CliTest

BUNDLE = Path(__file__).resolve().parents[2] / "src/views/html/Bundle.cmake"


class Bundle(CliTest):
    def bundle(self, **modules):
        """The script, or the complaint on one line."""
        for name, text in modules.items():
            self.write(text, f"{name}.js")
        command = [os.environ["CMAKE"], "-DENTRY=./main.js", "-DBUNDLE=out.txt", "-P", BUNDLE]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        return " ".join(done.stderr.split()) if done.returncode else (self.folder / "out.txt").read_text()

    def test_a_module_comes_once_before_its_importers_and_shows_only_its_exports(self):
        script = self.bundle(
            main="import {b} from './b.js';\nimport {\n    a,\n} from './a.js';\n",
            a="const own = `${[1][0]};\\n`;\nexport const a = own;\n",
            b="import {a} from './a.js';\nexport function b() {}\n",
        )
        self.assertEqual(
            script.partition("const modules = {};\n")[2],
            "modules.a = (() => {\nconst own = `${[1][0]};\\n`;\nconst a = own;\nreturn {a};\n})();\n"
            "modules.b = (() => {\nconst {a} = modules.a;\nfunction b() {}\nreturn {b};\n})();\n"
            "modules.main = (() => {\nconst {b} = modules.b;\nconst {\n    a,\n} = modules.a;\nreturn {};\n})();\n",
        )

    def test_what_a_browser_would_refuse_or_read_otherwise_fails_the_build(self):
        for module, complaint in {
            "const a = 1;\nexport const b = a;\n": "main.js imports a, which a.js does not export",
            "import {b} from './main.js';\n": "Modules import each other: main;a;main",
            "export let a = 1;\n": "a.js: cannot bundle this form: export let a",
        }.items():
            self.assertIn(complaint, self.bundle(main="import {a} from './a.js';\n", a=module))
