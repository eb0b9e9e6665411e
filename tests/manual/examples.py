"""Runs the commands of each page's `console` blocks, and compares what they print with what the page shows.

A page's commands run in one shell, in a folder that holds examples/ and the page's other `file=` blocks. A line that
starts with "$ " is a command, and one that starts with "(gdb) " is typed into it. In the output, "..." stands for any
text. A command that is shown without output must also succeed.
"""

import doctest
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from pages import PAGES, PREFIX, ROOT

GDB_PROMPT = "(gdb) "
GDB_INPUT = re.compile(rf"^{re.escape(GDB_PROMPT)}(.*\n)", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
SETTINGS = {"SHELL": "/bin/bash", "TERM": "dumb", "LC_ALL": "C", "CMAKE_GENERATOR": "Ninja", "DEBUGINFOD_URLS": ""}
END = "<the command's status>"


def commands_of(page):
    """Each command, with what is typed into it and what it prints."""
    transcript = "".join(block.text for block in page.blocks if block.language == "console")
    return [
        (command, "".join(GDB_INPUT.findall(rest)), GDB_INPUT.sub("", rest))
        for command, rest in COMMAND.findall(transcript)
    ]


def run(commands, folder):
    """Each command's output and status. The next command still sees that status as $?."""
    script = "".join(
        f"{{ {command}\n}} <<'TYPED'\n{typed}TYPED\nstatus=$?; echo \"{END}$status\"; (exit $status)\n"
        for command, typed, _ in commands
    )
    environment = os.environ | SETTINGS | {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"}
    # On a terminal, as `script` provides, output and errors come in the order in which a reader sees them.
    terminal = ["script", "--quiet", "--command", script, os.devnull]
    result = subprocess.run(terminal, cwd=folder, env=environment, input="", stdout=subprocess.PIPE, text=True)
    return re.findall(rf"(.*?){END}(\d+)\n", result.stdout.replace(GDB_PROMPT, ""), re.DOTALL)


class Examples(unittest.TestCase):
    def test_commands_print_what_is_shown(self):
        for page in PAGES.values():
            if commands := commands_of(page):
                with self.subTest(page.name), tempfile.TemporaryDirectory(prefix="rukh-manual-") as folder:
                    self.try_page(page, commands, Path(folder))

    def try_page(self, page, commands, folder):
        shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
        for block in page.blocks:
            if block.role == "file":
                (folder / block.path).write_text(block.text)
        for (command, _, shown), (printed, status) in zip(commands, run(commands, folder), strict=True):
            same = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            self.assertTrue(same, f"\n$ {command}\n--- the page shows\n{shown}--- it printed\n{printed}")
            self.assertTrue(shown or status == "0", f"\n$ {command}\nended with status {status}")
