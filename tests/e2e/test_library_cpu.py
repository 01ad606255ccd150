"""What a bundle or a library says of its CPU, and the names that it may not take."""

import shutil
import unittest
from pathlib import Path

from bundles import DENSE, BundleTest
from commands import expect

CALLER = """
  #include "net.h"
  #include <stdio.h>
  GLOW_MEM_ALIGN(64) uint8_t weights[NET_CONSTANT_MEM_SIZE], io[NET_MUTABLE_MEM_SIZE];
  GLOW_MEM_ALIGN(64) uint8_t scratch[NET_ACTIVATIONS_MEM_SIZE];
  int main(void) {
    int alone = net(weights, io, scratch);
    int spread = net_parallel(weights, io, scratch, 0, 0);
    printf("%d %d [%s]", alone, spread, net_missing_features());
    return 0;
  }"""


class Cpus(BundleTest):
    def caller_for(self, cpu):
        out = self.compile(DENSE, "--emit=shared", "--name=net", "--cpu", cpu).parent
        self.assertIn(f", CPU {cpu}.", (out / "net.h").read_text())
        return self.build(CALLER, "-march=x86-64", out / "libnet.so", f"-Wl,-rpath,{out}")

    def test_a_bundles_header_names_its_cpu(self):
        out = self.bundle(DENSE, "--triple=aarch64-linux-gnu", "--cpu=cortex-a72")
        self.assertIn("aarch64-unknown-linux-gnu, CPU cortex-a72.", (out / "net.h").read_text())

    def test_a_library_reports_what_this_cpu_lacks(self):
        self.assertEqual(expect(self.caller_for("x86-64")).stdout, "0 0 []")
        # No CPU has both AMD's XOP and AVX-512.
        has_xop = "xop" in Path("/proc/cpuinfo").read_text().split()
        cpu, feature = ("x86-64-v4", "avx512f") if has_xop else ("bdver1", "xop")
        self.assertRegex(expect(self.caller_for(cpu)).stdout, rf"^2 2 \[.*{feature}.*\]$")

    @unittest.skipUnless(shutil.which("qemu-x86_64"), "qemu-user is absent")
    def test_the_report_runs_on_the_oldest_cpu(self):
        ran = expect("qemu-x86_64", "-cpu", "qemu64", self.caller_for("x86-64-v3"))
        self.assertRegex(ran.stdout, r"^2 2 \[.*avx2, fma")


class Names(BundleTest):
    def test_no_name_links_over_the_c_library(self):
        words = ["compile", self.write("dense.mlir", DENSE), "-o", self.folder / "out"]
        for kind, name in [
            ("bundle", "time"),
            ("bundle", "stdout"),
            ("asm", "signal"),
            ("shared", "y0"),
            ("shared", "m"),
            ("shared", "milliseconds"),
        ]:
            with self.subTest(name):
                self.assert_refused([*words, "--emit", kind, "--name", name], name, "--name")
        self.assertTrue(self.compile(DENSE, "--name=time").with_name("time").exists())


if __name__ == "__main__":
    unittest.main()
