"""Reads the manual's Markdown pages."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PREFIX = Path(os.environ["ROCM_PATH"])
FENCED = re.compile(r"^```(\w*)(?: (file|from)=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    """A fenced block. After its language may stand `file=NAME` for a whole file, or `from=PATH` for an excerpt."""

    language: str
    role: str
    path: str
    text: str


class Page:
    def __init__(self, path):
        self.path = path
        self.name = str(path.relative_to(ROOT))
        self.text = path.read_text()
        self.blocks = [Block(*fields) for fields in FENCED.findall(self.text)]
        self.prose = FENCED.sub("", self.text)
        self.spans = re.findall(r"`([^`]+)`", self.prose)


PAGES = {path: Page(path) for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]}
