"""What the manual links to, names and quotes is there, and its page of settings is complete."""

import re
import unittest
from pathlib import Path

from pages import PAGES, PREFIX, ROOT

FOLDERS = (".ci", "bench", "cmake", "docs", "examples", "include", "scripts", "src", "tests")
PATHS = [ROOT, *ROOT.iterdir(), *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))]
CODE = [path for folder in ("include", "src") for path in (ROOT / folder).rglob("*.[ch]*")]
SOURCE = "".join(path.read_text() for path in CODE)
SETTINGS = PAGES[ROOT / "docs/settings.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_source_path(span):
    """A path from the root, or the end of one, such as `lower/` or `lower/builtins.cpp`."""
    return re.fullmatch(r"[\w./-]+", span) and (
        span.startswith(tuple(f"{folder}/" for folder in FOLDERS)) or span.endswith(("/", ".cpp", ".hpp", ".py"))
    )


def without_additions(diff):
    return "".join(line[1:] or line for line in diff.splitlines(keepends=True) if not line.startswith("+"))


class References(unittest.TestCase):
    def assert_none(self, faults):
        self.assertFalse(faults, "\n" + "\n".join(faults))

    def test_links_lead_somewhere(self):
        faults = []
        for page in PAGES.values():
            for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.prose):
                file, _, anchor = link.partition("#")
                target = (page.path.parent / file).resolve() if file else page.path
                if not target.exists() or (anchor and anchor not in anchors(PAGES[target])):
                    faults.append(f"{page.name}: {link}")
        self.assert_none(faults)

    def test_readme_lists_every_page(self):
        readme = PAGES[ROOT / "README.md"]
        self.assert_none([page.name for page in PAGES.values() if page != readme and page.name not in readme.text])

    def test_source_paths_exist(self):
        def exists(span):
            return (PREFIX / span).exists() or any(path.match(str(Path(span))) for path in PATHS)

        self.assert_none(
            [
                f"{page.name}: {span}"
                for page in PAGES.values()
                for span in page.spans
                if is_source_path(span) and not exists(span)
            ]
        )

    def test_quoted_code_is_the_real_code(self):
        for page in PAGES.values():
            for block in page.blocks:
                with self.subTest(page=page.name, file=block.path):
                    if block.role == "from":
                        excerpt = without_additions(block.text) if block.language == "diff" else block.text
                        self.assertTrue(excerpt in (ROOT / block.path).read_text(), excerpt)
                    elif block.role == "file" and (ROOT / "examples" / block.path).exists():
                        self.assertEqual(block.text, (ROOT / "examples" / block.path).read_text())

    def test_quoted_messages_are_the_real_messages(self):
        """Those in the first column of a table, where "..." stands for the parts that vary."""
        literals = re.sub(r'"\s+"', "", SOURCE).replace('\\"', '"')
        messages = re.findall(r"^\| `([^`]+)` \|", PAGES[ROOT / "docs/troubleshooting.md"].prose, re.MULTILINE)
        self.assertTrue(messages)
        self.assert_none([text for text in messages if any(part.strip() not in literals for part in text.split("..."))])

    def test_every_setting_is_documented(self):
        owners = "RUKH|AMD|CUDA|DEBUG|GPU|HCC|HIP|HIPCC|HIPRTC|HSA|ROC|ROCBLAS|ROCR|ROCSOLVER"
        variables = set(re.findall(rf'"((?:{owners})_[A-Z0-9_]+)"', SOURCE)) - {"RUKH_IMG"}  # the image's magic number
        flags = set(re.findall(r'"(--rukh-[a-z-]+)', SOURCE))
        self.assertIn("RUKH_DEVICE", variables)
        self.assertIn("--rukh-check", flags)
        self.assert_none(sorted((variables | flags) - set(re.findall(r"[\w-]+", " ".join(SETTINGS.spans)))))

    def test_every_documented_setting_of_rukh_is_read(self):
        names = set(re.findall(r"RUKH_[A-Z_]+\b(?<!_)|--rukh-[a-z-]+", " ".join(SETTINGS.spans)))
        self.assert_none(sorted(name for name in names if f'"{name}' not in SOURCE))
