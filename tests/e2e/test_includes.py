"""The lint that holds includes to cmake/folders.txt."""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "scripts"))

import includes  # noqa: E402


class IncludesTest(unittest.TestCase):
    def faults(self, files):
        """Each file includes the headers that it is given with."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "cmake", root / "cmake")
        for name, headers in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text("".join(f"#include {header}\n" for header in headers))
        return list(includes.faults(root))

    def test_the_project_keeps_the_rules(self):
        self.assertEqual(list(includes.faults(ROOT)), [])

    def test_a_folder_may_include_what_lies_below_it(self):
        files = {
            "app/cli/A.cpp": ['"core/base/B.h"', "<string>"],
            "core/engine/upstream/C.cpp": ['"pipelines/passes/D.h"', '"mlir/IR/Types.h"'],
        }
        self.assertEqual(self.faults(files), [])

    def test_an_include_against_the_table_fails(self):
        for name, header in (
            ("core/formats/dump/A.cpp", '"core/analysis/B.h"'),
            ("core/pipeline/A.h", "<core/ir/B.h>"),
            ("core/ir/A.h", '"../plan/B.h"'),
            ("views/A.cpp", '"core/engine/common/B.h"'),
            ("app/A.cpp", '"pipelines/passes/B.h"'),
            ("core/engine/tensorflow/A.cpp", '"pipelines/passes/B.h"'),
            ("core/plan/A.cpp", '"mlir/IR/Types.h"'),
            ("core/base/A.cpp", '"tests/unit/B.h"'),
        ):
            with self.subTest(name):
                (fault,) = self.faults({name: [header], "core/plan/B.h": []})
                self.assertTrue(fault.startswith(f"{name}: "), fault)

    def test_a_new_folder_needs_a_row(self):
        (fault,) = self.faults({"core/novel/A.cpp": []})
        self.assertIn("core/novel/A.cpp", fault)

    def test_a_cycle_through_a_source_file_fails(self):
        files = {"core/ir/A.h": ['"core/ir/B.h"'], "core/ir/B.cpp": ['"core/ir/A.h"']}
        (fault,) = self.faults(files)
        self.assertIn("core/ir/B", fault)


if __name__ == "__main__":
    unittest.main()
