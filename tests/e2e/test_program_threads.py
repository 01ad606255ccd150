"""The parallel entry, the thread pool, the check of the CPU, and profiles."""

import os
import shutil
import unittest

import numpy as np
from bundles import DENSE, BundleTest, dense, undefined_symbols
from commands import expect

PLAIN = "--preset=to-llvm"
# The kernel adds to its output, so a task that runs twice or never shows.
KERNELS = """
  !m = memref<1000xf32>
  func.func private @add(%x: !m, %y: !m, %first: index, %end: index)
      attributes {no_inline, passthrough = ["stepwell-tasks"]} {
    %c1 = arith.constant 1 : index
    scf.for %i = %first to %end step %c1 {
      %a = memref.load %x[%i] : !m
      %b = memref.load %y[%i] : !m
      %sum = arith.addf %a, %b : f32
      memref.store %sum, %y[%i] : !m
    }
    return
  }
  func.func @main(%x: !m) -> !m {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    %all = arith.constant 1000 : index
    %y = memref.alloc() : !m
    memref.copy %x, %y : !m to !m loc("start")
    scf.for %round = %c0 to %c7 step %c1 {
      func.call @add(%x, %y, %c0, %all) : (!m, !m, index, index) -> () loc(fused["a/all", "b"])
    } loc("rounds")
    func.call @add(%x, %y, %c7, %all) : (!m, !m, index, index) -> () loc("most\\09\\0Aof it")
    return %y : !m
  }"""
CALLER = """
  #include "net.h"
  #include <stdio.h>
  GLOW_MEM_ALIGN(64) static uint8_t io[NET_MUTABLE_MEM_SIZE];
  void backwards(void *context, StepwellTask task, void *data, int64_t count) {
    for (*(int64_t *)context += count; count > 0; count -= 3)
      task(data, count > 3 ? count - 3 : 0, count);
  }
  int main(void) {
    if (fread(io + NET_input0, 4, 1000, fopen("x", "rb")) != 1000)
      return 3;
    RUN;
    for (int i = 0; i < 1000; ++i)
      printf("%a ", ((float *)(io + NET_output0))[i]);
  }
"""
POOL_CHECK = """
  #define _DEFAULT_SOURCE
  #include "net.h"
  #include <pthread.h>
  #include <stdlib.h>
  #include <unistd.h>
  static void mark(void *data, int64_t first, int64_t end) {
    if (first >= end)
      exit(4);
    if (first % 4001 == 4000)
      usleep(1000);
    while (first < end)
      ++((char *)data)[first++];
  }
  static void *submit(void *pool) {
    unsigned seed = 5;
    for (int job = 0; job < 4000; ++job) {
      char runs[5000] = {0};
      int count = rand_r(&seed) % (job % 2 ? 12 : 5000);
      stepwell_pool_run(pool, mark, runs, count);
      for (int i = 0; i < 5000; ++i)
        if (runs[i] != (i < count))
          exit(5);
      if (job % 200 == 0)
        usleep(2000);
    }
    return NULL;
  }
  static void meet(void *data, int64_t first, int64_t end) {
    __atomic_add_fetch((int *)data, end - first, __ATOMIC_SEQ_CST);
    while (__atomic_load_n((int *)data, __ATOMIC_SEQ_CST) < 3)
      usleep(100);
  }
  int main(void) {
    for (int threads = 0; threads < 10; threads += 1 + threads / 2) {
      void *pool = stepwell_pool_create(threads);
      pthread_t other;
      submit(pool);
      pthread_create(&other, NULL, submit, pool);
      submit(pool);
      pthread_join(other, NULL);
      // This ends only if sleeping workers wake, and three tasks run at once.
      int arrived = 0;
      usleep(5000);
      if (threads >= 3)
        stepwell_pool_run(pool, meet, &arrived, 3);
      stepwell_pool_destroy(pool);
    }
  }
"""
X = np.arange(1000, dtype="f4") + 1
SUMS = X * np.where(np.arange(1000) < 7, 8, 9).astype("f4")


class Threads(BundleTest):
    def test_a_bundle_takes_any_parallel_for_or_none(self):
        code = self.bundle(KERNELS, PLAIN) / "net.o"
        self.assertLessEqual(undefined_symbols(code), {"memcpy"})
        counted = "int64_t n = 0; net_parallel(0, io, 0, backwards, &n); if (n != 7993) return 4"
        for run in ("net(0, io, 0)", "net_parallel(0, io, 0, 0, 0)", counted):
            program = self.build(CALLER.replace("RUN", run), code)
            self.assert_outputs([self.answer([program], X)], [SUMS])

    def test_a_librarys_pool_runs_each_task_once(self):
        out = self.bundle(KERNELS, PLAIN, "--emit=shared")
        library = (f"-L{out}", "-lnet", f"-Wl,-rpath,{out}")
        run = "net_parallel(0, io, 0, stepwell_pool_run, stepwell_pool_create(3))"
        program = self.build(CALLER.replace("RUN", run), *library)
        self.assert_outputs([self.answer([program], X)], [SUMS])
        expect(self.build(POOL_CHECK, *library), timeout=120)

    def test_a_program_gives_the_same_on_any_number_of_threads(self):
        program, results = self.compile(KERNELS, PLAIN), self.folder / "results"
        for threads in (1, 2, 64):
            expect(program, *self.save(X), "-o", results, "--threads", threads, "--bench", 99)
            self.assertEqual(os.listdir(results), ["0.npy"])
            self.assert_outputs([np.load(results / "0.npy")], [SUMS])


class Profiles(BundleTest):
    def layers(self, text, x, *options):
        program, results = self.compile(text, "--profile", *options), self.folder / "results"
        ran = expect(program, *self.save(x), "-o", results, "--bench", 5)
        head, *rows = (results / "profile.tsv").read_text().splitlines()
        self.assertEqual(head, "layer\tms")
        times = dict(row.split("\t") for row in rows)
        for name, ms in times.items():
            self.assertGreater(float(ms), 0)
            self.assertIn(f"%  {name}\n", ran.stdout)
        return list(times), np.load(results / "0.npy")

    def test_kernels_loops_and_copies_are_layers(self):
        layers, output = self.layers(KERNELS, X, PLAIN)
        self.assertEqual(layers, ["start", "rounds", "a/all", "most  of it"])
        self.assert_outputs([output], [SUMS])

    def test_the_default_route_has_layers_too(self):
        x = self.floats(3, 8)
        layers, output = self.layers(DENSE, x)
        self.assertIn("dense/MatMul", layers)
        self.assert_outputs([output.ravel()], [dense(x)[:15]], 1e-5)

    def test_only_an_executable_has_a_profile(self):
        words = ("compile", self.write("a.mlir", DENSE), "-o", self.folder, "--profile")
        self.assert_refused((*words, "--emit=bundle"), "--profile", "executable")


@unittest.skipUnless(shutil.which("qemu-x86_64"), "needs qemu-x86_64")
class OtherCpus(BundleTest):
    def test_a_program_names_the_instructions_that_a_cpu_lacks(self):
        x, results = self.floats(3, 8), self.folder / "results"
        for built_for, run_on, lacking in [
            ("x86-64-v3", "Nehalem", "avx2, fma"),
            ("x86-64-v4", "Haswell", "for: avx512f"),
            ("x86-64-v3", "Haswell", ""),
            ("x86-64", "qemu64", ""),
        ]:
            program = self.compile(DENSE, "--cpu", built_for)
            words = "-cpu", run_on, program, *self.save(x), "-o", results
            ran = expect("qemu-x86_64", *words, code=1 if lacking else 0)
            if lacking:
                self.assertRegex(ran.stderr, f"this CPU lacks.*{lacking}.*--cpu")
            else:
                self.assert_outputs([np.load(results / "0.npy").ravel()], [dense(x)[:15]], 1e-5)


if __name__ == "__main__":
    unittest.main()
