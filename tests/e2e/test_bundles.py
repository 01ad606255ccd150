"""Bundles and shared libraries: Glow's files, names and flags, and other processors."""

import os
import re
import shutil
import unittest

import numpy as np
from bundles import DENSE, LANGUAGES, WEIGHTS, BundleTest, dense, undefined_symbols
from commands import TOOLS, expect

STATIC_CALLER = """
  #include "net.h"
  #include "net.h"
  #include <stdio.h>
  GLOW_MEM_ALIGN(NET_MEM_ALIGN) static uint8_t constants[NET_CONSTANT_MEM_SIZE] = {
  #include "net.weights.txt"
  };
  GLOW_MEM_ALIGN(NET_MEM_ALIGN) static uint8_t mutables[NET_MUTABLE_MEM_SIZE];
  GLOW_MEM_ALIGN(NET_MEM_ALIGN) static uint8_t activations[NET_ACTIVATIONS_MEM_SIZE];
  int main(void) {
    if (fread(GLOW_GET_ADDR(mutables, NET_gpu_0_data), 4, 24, fopen("x", "rb")) != 24)
      return 3;
    int status = net(constants, mutables, activations);
    for (int i = 0; i < 15; ++i)
      printf("%a ", ((float *)GLOW_GET_ADDR(mutables, NET_Prob))[i]);
    for (int i = 0; i < 24; ++i)
      printf("%a ", ((float *)GLOW_GET_ADDR(mutables, NET_A1st))[i]);
    return status != GLOW_SUCCESS;
  }
"""
DYNAMIC_CALLER = """
  #define _POSIX_C_SOURCE 200112L
  #include "net.h"
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  static uint8_t *region(const BundleConfig *config, uint64_t bytes) {
    void *memory = NULL;
    return posix_memalign(&memory, config->alignment, bytes) ? NULL : (uint8_t *)memory;
  }
  static const SymbolTableEntry *find(const char *name) {
    for (uint64_t i = 0; i < net_config.numSymbols; ++i)
      if (!strcmp(net_config.symbolTable[i].name, name) && net_config.symbolTable[i].kind == 1)
        return &net_config.symbolTable[i];
    exit(4);
  }
  static void print(uint8_t *mutables, const SymbolTableEntry *symbol) {
    for (uint64_t i = 0; i < symbol->size; ++i)
      printf("%a ", ((float *)(mutables + symbol->offset))[i]);
  }
  int main(void) {
    uint64_t bytes = net_config.constantWeightVarsMemSize;
    uint8_t *constants = region(&net_config, bytes);
    uint8_t *mutables = region(&net_config, net_config.mutableWeightVarsMemSize);
    const SymbolTableEntry *input = find("gpu_0_data");
    if (fread(constants, 1, bytes + 1, fopen("out/net.weights.bin", "rb")) != bytes ||
        fread(mutables + input->offset, 4, input->size, fopen("x", "rb")) != 24)
      return 3;
    int status = net(constants, mutables, region(&net_config, net_config.activationsMemSize));
    print(mutables, find("Prob"));
    print(mutables, find("A1st"));
    return status;
  }
"""
CALLERS = {"static": STATIC_CALLER, "dynamic": DYNAMIC_CALLER}
LIBRARY_CALLS = {"tanhf", "memcpy", "memmove", "memset"}


class Linking(BundleTest):
    def assert_answers(self, *command):
        x = self.floats(3, 8)
        self.assert_outputs([self.answer(command, x)], [dense(x)], 1e-5)

    def test_c_and_cpp_call_both_apis(self):
        files = {"net.o", "net.h", "net.weights.bin"}
        for api, caller in CALLERS.items():
            out = self.bundle(DENSE, "--bundle-api", api)
            extra = {"net.weights.txt"} if api == "static" else set()
            self.assertEqual(set(os.listdir(out)), files | extra)
            for language in LANGUAGES:
                with self.subTest(api=api, language=language):
                    self.assert_answers(self.build(caller, out / "net.o", language=language))

    def test_the_object_has_no_state_and_needs_only_libm_and_copies(self):
        out = self.bundle(DENSE)
        self.assertLessEqual(undefined_symbols(out / "net.o"), LIBRARY_CALLS)
        sections = expect(TOOLS / "llvm-readelf", "--sections", out / "net.o").stdout
        self.assertIn(".text", sections)
        self.assertNotRegex(sections, r"\.t?(data|bss)")
        text = "".join((out / "net.weights.txt").read_text().split())
        blob = (out / "net.weights.bin").read_bytes()
        self.assertEqual(text, "".join(f"0X{byte:02X}," for byte in blob))

    def test_a_shared_library_has_the_same_header(self):
        header = (self.bundle(DENSE, "--bundle-api=dynamic") / "net.h").read_text()
        out = self.bundle(DENSE, "--bundle-api=dynamic", "--emit=shared")
        self.assertEqual(set(os.listdir(out)), {"libnet.so", "net.h", "net.weights.bin"})
        self.assertEqual((out / "net.h").read_text(), header)
        self.assert_answers(self.build(DYNAMIC_CALLER, f"-L{out}", "-lnet", f"-Wl,-rpath,{out}"))

    def test_a_failed_check_is_a_status(self):
        out = self.bundle("""
          func.func @main(%ok: i1) -> i1 {
            cf.assert %ok, "it must hold"
            return %ok : i1
          }""")
        self.assertEqual(undefined_symbols(out / "net.o"), set())
        caller = """
          #include "net.h"
          GLOW_MEM_ALIGN(64) static uint8_t io[NET_MUTABLE_MEM_SIZE];
          int main(void) {
            int failed = net(0, io, 0);
            io[NET_input0] = 1;
            return 10 * failed + net(0, io, 0);
          }"""
        expect(self.build(caller + "\n", out / "net.o"), code=10)

    @unittest.skipUnless(
        shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"),
        "needs qemu-aarch64 and aarch64-linux-gnu-gcc",
    )
    def test_aarch64(self):
        for api, cpu in (("static", ""), ("dynamic", "cortex-a53")):
            out = self.bundle(DENSE, "--triple=aarch64-linux-gnu", "--cpu", cpu, "-bundle-api", api)
            self.assertLessEqual(undefined_symbols(out / "net.o"), LIBRARY_CALLS)
            words = (CALLERS[api], out / "net.o", "-static")
            self.assert_answers("qemu-aarch64", self.build(*words, cross="aarch64-linux-gnu-gcc"))

    def test_cortex_m_needs_only_the_compilers_helpers_besides(self):
        for cpu, abi, arch in (("cortex-m0", "soft", "v6S-M"), ("cortex-m7", "hard", "v7E-M")):
            flags = ("-target=arm", f"-mcpu={cpu}", f"-float-abi={abi}", "-relocation-model=static")
            code = self.bundle(DENSE, *flags) / "net.o"
            facts = expect(TOOLS / "llvm-readelf", "--arch-specific", code).stdout
            self.assertIn(f"ARM {arch}", facts)
            self.assertEqual("AAPCS VFP" in facts, abi == "hard")
            for symbol in undefined_symbols(code) - LIBRARY_CALLS:
                self.assertRegex(symbol, "^__aeabi_(?!unwind)")

    @unittest.skipUnless(shutil.which("qemu-arm"), "needs qemu-arm")
    def test_cortex_m_computes_with_32_bit_pointers(self):
        # With no C library for Arm, the caller makes Linux's system calls itself.
        caller = """
          #include "net.h"
          GLOW_MEM_ALIGN(64) static uint8_t constants[] = {
          #include "weights.txt"
          }, io[4096], activations[4096];
          static void kernel(int number, int a, void *b, int c) {
            register int r7 __asm__("r7") = number, r0 __asm__("r0") = a, r2 __asm__("r2") = c;
            register void *r1 __asm__("r1") = b;
            __asm__ volatile("svc 0" : "+r"(r0) : "r"(r7), "r"(r1), "r"(r2) : "memory");
          }
          void _start(void) {
            const SymbolTableEntry *table = net_config.symbolTable;
            kernel(3, 0, io + table[0].offset, 4 * table[0].size);
            int status = net(constants, io, activations);
            kernel(4, 1, io + table[1].offset, 4 * table[1].size);
            kernel(1, status, 0, 0);
          }
          void __aeabi_memcpy(char *to, char *from, int n) { while (n--) *to++ = *from++; }
          void __aeabi_memclr(char *to, int n) { while (n--) *to++ = 0; }
          #define ALSO(name, n) __asm__(".globl " #name #n "; .thumb_set " #name #n ", " #name);
          ALSO(__aeabi_memcpy, 4) ALSO(__aeabi_memcpy, 8)
          ALSO(__aeabi_memclr, 4) ALSO(__aeabi_memclr, 8)
        """
        triple = "thumbv7em-none-eabihf"
        flags = (f"--triple={triple}", "--cpu=cortex-m4", "-bundle-api=dynamic")
        out = self.bundle(DENSE.replace("math.tanh", "arith.negf"), *flags)
        self.write("weights.txt", ",".join(map(str, (out / "net.weights.bin").read_bytes())))
        program, x = self.folder / "caller", self.floats(3, 8)
        compiler = TOOLS / "clang", "--no-default-config", f"--target={triple}", "-mcpu=cortex-m4"
        bare = "-O1", "-ffreestanding", "-nostdlib", "-fuse-ld=lld", "-fomit-frame-pointer"
        source = self.write("caller.c", caller)
        expect(*compiler, *bare, "-I", out, source, out / "net.o", "-o", program)
        self.write("x", x.tobytes())
        expect("sh", "-c", "qemu-arm -cpu max caller <x >y", cwd=self.folder)
        self.assert_outputs([np.fromfile(self.folder / "y", "f4")], [-(x @ WEIGHTS).ravel()], 1e-5)


class Names(BundleTest):
    def test_no_name_becomes_code(self):
        names = [r"a\0A#error line", r"a\0D#error line", "*/ #error /*", r"b\\", "b?", "MEM_ALIGN"]
        names += ["", r"\22; \C3\A9", "??/"]
        arguments = ", ".join(f'%{i}: f32 {{stepwell.name = "{n}"}}' for i, n in enumerate(names))
        text = f"""
          func.func @main({arguments}, %s: tensor<2xf32>
              {{stepwell.name = "sum", stepwell.initial = dense<2.0> : tensor<2xf32>}}) -> f32 {{
            return %0 : f32 loc("{names[0]}")
          }}"""
        out = self.bundle(text)
        macros = re.findall(r"#define NET_(\w+)", (out / "net.h").read_text())[4:]
        spelled = ["a__error_line", "a__error_line__1", "____error___", "b_", "b___1"]
        spelled += ["MEM_ALIGN__1", "A", "_____", "___", "sum", "output0", "sum_initial"]
        self.assertEqual(macros, spelled)
        for language in LANGUAGES:
            source = '#include "net.h"\nint main(void) { return NET_MEM_ALIGN; }\n'
            expect(self.build(source, language=language), code=64)
        for kind, file, tool in (("llvm", "model.ll", "llvm-as"), ("asm", "model.s", "llvm-mc")):
            self.compile(text, "--emit", kind)
            expect(TOOLS / tool, out / file, "-o", self.folder / "read")
            self.assertNotRegex((out / file).read_text(), "(?m)^#error")

    def test_llvm_ir_names_regions_and_layers_and_holds_no_weights(self):
        text = self.compile(DENSE, "--emit=llvm").with_suffix(".ll").read_text()
        self.assertIn("%mutableWeight", text)
        self.assertIn("dense_MatMul", text.replace("/", "_"))
        self.assertNotRegex(text, r"\[\d+ x float\] \[")


class GlowFlags(BundleTest):
    def test_a_command_of_model_compiler_works_as_it_is(self):
        model = self.write(
            "le-net.mlir",
            """func.func @main(%x: tensor<?x2xf32> {stepwell.name = "data"}) -> f32 {
                 %0 = arith.constant 0.0 : f32
                 return %0 : f32
               }""",
        )
        out = self.folder / "out"
        words = ("-backend=CPU", f"-model={model}", "-model-input=data,float,[40,2]")
        self.stepwell("compile", *words, f"-emit-bundle={out}")
        self.assertIn("#define LE_NET_MUTABLE_MEM_SIZE 384\n", (out / "le_net.h").read_text())
        words = ("--model", model, "--network-name", "other", "--target", "aarch64", "--mcpu=")
        self.stepwell("compile", *words, "--emit-bundle", out)
        self.assertIn("AArch64", expect(TOOLS / "llvm-readelf", "-h", out / "other.o").stdout)

    def test_what_cannot_be_done_is_named(self):
        words = ("compile", self.write("dense.mlir", DENSE), "-o", self.folder / "out")
        for flags, *mentions in [
            ("-dump-llvm-ir", "lacks", "--emit llvm"),
            ("--load-profile=p.yaml", "lacks", "-load-profile"),
            ("-backend=OpenCL", "OpenCL", "-backend=CPU"),
            ("-model-input=x,double,[1]", "NAME,TYPE,[SHAPE]"),
            ("-model-input=x,int8q,0.5,3,[1]", "int8q", "--input"),
            ("-model=a.pb -model=b.pb", "more than once"),
            ("-bundle-api=both", "static or dynamic"),
            ("-float-abi=hard", "32-bit Arm"),
            ("-mcpu", "needs a value"),
            ("-target=hlo", "stepwell run"),
            ("-target=pdp11", "pdp11", "aarch64-linux-gnu"),
            ("-target=arm", "--cpu"),
            ("--cpu=haswel", "haswel", "haswell"),
            ("--cpu=i486", "64-bit"),
            ("--cpu=cortex-m4", "--triple"),
            ("--triple=aarch64", "x86-64", "bundle"),
            ("--name=a/b", "a/b"),
            ("--emit=bundle --name=tanhf", "tanhf", "--name"),
            ("--emit=bundle --name=float", "float", "--name"),
        ]:
            with self.subTest(flags):
                self.assert_refused((*words, *flags.split()), *mentions)


if __name__ == "__main__":
    unittest.main()
