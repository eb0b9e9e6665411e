"""Holds hipcc to its word on each AMD builtin that Clang has for a GPU.

One that __has_builtin admits to must compile. Any other must be refused by its name, at its line.

usage: every_builtin.py FOLDER ARCHITECTURE [HIPCC_FLAG...]
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

PREFIX = "__builtin_amdgcn_"

# The numbers that a builtin is given where zero will not do, by the position of the operand.
NUMBERS = {
    r"[suf]i?cmp[lf]?": {2: None},
    r"fence": {0: 5},
    r"s_barrier_(signal|signal_isfirst|wait)": {0: -1},
    r"(raw_ptr_buffer|struct_ptr_buffer|global)_load_lds|load_to_lds": {2: 4},
    r"image_(load|sample|gather4)_.*": {0: 1},
    r"image_store_.*": {1: 1},
}


def run(*command, source):
    return subprocess.run([*command, "-x", "hip", str(source)], capture_output=True, text=True, check=False)


def admitted(command, source, names):
    source.write_text("".join(f"#if __has_builtin({PREFIX}{name})\nhas_{name}\n#endif\n" for name in names))
    return set(re.findall(r"^has_(\w+)$", run(*command, "-E", source=source).stdout, re.M))


def parameters_of(clang, source, names):
    source.write_text("namespace all {\n" + "".join(f"using ::{PREFIX}{name};\n" for name in names) + "}\n")
    tree = run(*clang, "-fsyntax-only", "-Xclang", "-ast-dump", source=source).stdout
    return {
        name: re.findall(r"ParmVarDecl [^']*'([^']*)'", lines)
        for name, lines in re.findall(
            rf"-FunctionDecl [^\n]* {PREFIX}(\w+) [^\n]*\n((?:[^\n]*ParmVarDecl[^\n]*\n)*)", tree
        )
    }


def call_of(name, parameters):
    numbers = next((numbers for pattern, numbers in NUMBERS.items() if re.fullmatch(pattern, name)), {})

    def argument(position, kind):
        if kind == "const char *":
            return '"agent"'
        if not re.fullmatch(r"bool|(unsigned )?(char|short|int|long)", kind):
            for qualifier, space in {"__device__": 1, "__shared__": 3}.items():
                kind = kind.replace(qualifier, f"__attribute__((address_space({space})))")
            return f"any<__typeof__({kind})>()"
        number = numbers.get(position, 0)
        return f"({kind}){(1 if name.startswith('f') else 32) if number is None else number}"

    return f"KEEP({PREFIX}{name}({', '.join(argument(*pair) for pair in enumerate(parameters))}))"


HEAD = """#define DEVICE __attribute__((device))
DEVICE char memory[256] __attribute__((aligned(128)));
template <class T> DEVICE T any() { return *(volatile T*)memory; }
template <class F> DEVICE void keep(F f) {
  if constexpr (__is_void(decltype(f()))) f(); else *(volatile decltype(f())*)memory = f();
}
#define KEEP(call) keep([] { return call; })
__attribute__((global)) void calls(int which) {
"""


def refusals(hipcc, source, calls):
    """The error of each call that has one."""
    source.write_text(HEAD + "".join(f"if (which == {i}) {call};\n" for i, call in enumerate(calls.values())) + "}\n")
    result = run(*hipcc, "-c", "-o", str(source.with_suffix(".o")), source=source)
    names = dict(enumerate(calls, HEAD.count("\n") + 1))
    errors = {names.get(int(line)): text for line, text in re.findall(r"hip:(\d+):\d+: error: (.*)", result.stderr)}
    if None in errors or (result.returncode != 0) != bool(errors):
        sys.exit(result.stderr)
    # One stage of hipcc keeps the next from running.
    rest = {name: call for name, call in calls.items() if name not in errors}
    return errors and errors | refusals(hipcc, source, rest)


def is_named(name, error):
    """An error names the intrinsic, which several builtins may share."""
    return any(name.startswith(stem) for stem in re.findall(rf"'{PREFIX}(\w+)'", error))


def main():
    folder, architecture, *flags = sys.argv[1:]
    source = Path(folder) / "builtins.hip"
    source.parent.mkdir(parents=True, exist_ok=True)
    target = [f"--offload-arch={architecture}", "--offload-device-only", "-w", "-ferror-limit=0", *flags]
    clang = ["clang", "-nogpuinc", "-nogpulib", *(flag for flag in target if not flag.startswith("--rukh"))]
    hipcc = ["hipcc", "-nohipwrapperinc", *target]

    library = next((Path(shutil.which("clang")).resolve().parents[1] / "lib").glob("libclang-cpp.so*"))
    known = {name.decode() for name in re.findall(PREFIX.encode() + rb"(\w+)\0", library.read_bytes())}
    amds = admitted(clang, source, sorted(known))
    ours = admitted(hipcc, source, sorted(known))
    assert "readfirstlane" in ours and ours < amds, ours - amds
    parameters = parameters_of(clang, source, sorted(amds))
    calls = {name: call_of(name, parameters[name]) for name in sorted(amds)}

    errors = refusals(hipcc, source, calls)
    faults = [f"{name} is admitted to: {errors[name]}" for name in sorted(ours & errors.keys())]
    faults += [f"{name} is denied, but compiles" for name in sorted(amds - ours - errors.keys())]
    faults += [f"{name} is not named: {text}" for name, text in errors.items() if not is_named(name, text)]
    print(f"{architecture}: {len(ours)} builtins compile, and {len(amds - ours)} are refused", *faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
