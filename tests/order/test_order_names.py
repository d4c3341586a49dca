"""A list still finds its functions when the compiler gives them other names."""

import re
import shutil

import pytest

from support.commands import TOP, check, need, run, tool, tool_json
from support.consumers import TOOLS_ON_PATH, example
from support.ordering import addresses, flags_for, in_hot_range, lines_of, record
from support.programs import use_linker

pytestmark = pytest.mark.tools
LINKERS = ["bfd", "gold", "lld"]
ALL_LINKERS = [*LINKERS, "bfd-current", "lld-current"]
SPIN = "for (volatile long i = 0; i < 30000000; i++) continue;"


def write_list(directory, program):
    command = "sh", "-c", '"$0"; "$0"; "$0"', program  # for enough samples on a fast machine
    data = record(directory, *command, frequency=20000)
    run(tool("order"), program, data, "-o", directory / "hot.txt")
    return lines_of(directory / "hot.txt")


def link_in_order(directory, linker, *command, **options):
    """Returns the names in the hot range, once the gate has found that all is well."""
    flags = *use_linker(linker), *flags_for(directory, "hot.txt", linker, "--no-stub")
    if "rustc" in str(command[0]):
        flags = [f"-Clink-arg={flag}" for flag in flags]
    run(*command, *flags, "-o", directory / "ordered", **options)
    entry = check(directory / "ordered", "--ignore=small-text", "--order", directory / "hot.txt")
    assert entry["findings"] == [] and entry["order"]["gone_share"] == 0
    return in_hot_range(directory / "ordered")


def named(pattern, names):
    return {name for name in names if re.search(pattern, name)}


def test_thin_lto(tmp_path):
    """ThinLTO gives a static function a hash when it inlines its caller into another file."""
    need("clang")
    statics = "".join(
        f"__attribute__((noinline)) static void work_{name}(void) {{ {SPIN} }}\n"
        f"MAYBE_{name} void call_{name}(void) {{ work_{name}(); }}\n"
        for name in ("always", "later", "never")
    )
    main = """void call_always(void), call_later(void), call_never(void);
        int main(int argc, char **argv) {
          call_always(), call_later();
          if (argc > 5) call_never();
        }"""

    def command_in(folder, version, later):
        folder.mkdir()
        (folder / "lib.c").write_text(f"int version = {version};\n{statics}")
        (folder / "main.c").write_text(main)
        defines = "-DMAYBE_always=", "-DMAYBE_never=", f"-DMAYBE_later={later}"
        return "clang", "-O2", "-flto=thin", "-ffunction-sections", *defines, *folder.glob("*.c")

    first = command_in(tmp_path / "a", 1, "__attribute__((noinline))")
    run(*first, *use_linker("lld"), "-o", tmp_path / "p")
    before = named("work_(always|later)", addresses(tmp_path / "p"))
    assert "work_later" in before and named(r"work_always\.llvm\.", before)
    assert named("work_", write_list(tmp_path, tmp_path / "p")) == {"work_always", "work_later"}

    second = command_in(tmp_path / "b", 2, "")
    for linker in LINKERS:
        hot = named("work_", link_in_order(tmp_path, linker, *second))
        assert hot == named(r"work_(always|later)\.llvm\.", addresses(tmp_path / "ordered"))
        assert len(hot) == 2 and not hot & before


# The symbol that is recorded, and the one of the next build.
RENAMED = {
    "f_a.isra.0": "f_a",
    "f_b": "f_b.constprop.0",
    "f_c.constprop.0": "f_c.constprop.12",
    "f_d.part.0": "f_d.part.0.isra.1",
    "f_e.lto_priv.341": "f_e.lto_priv.877",
    "f_f.17": "f_f.2040",
    "f_g.__uniq.1234": "f_g.__uniq.5678.llvm.99",
    "unlikely.isra.300": "unlikely.llvm.2",
}


def program_of(hot, cold=()):
    functions = [
        f'__attribute__((used, noipa{more})) static void f{i}(void) __asm__("{name}");\n'
        f"static void f{i}(void) {{ {SPIN.replace('30000000', '5000000')} }}\n"
        for i, (name, more) in enumerate([(n, "") for n in hot] + [(n, ", cold") for n in cold])
    ]
    calls = "".join(f"f{i}();" for i in range(len(hot)))
    return f"{''.join(functions)} int main(void) {{ {calls} }}"


def test_suffixes(tmp_path):
    gcc = "gcc", "-O2", "-ffunction-sections", "-xc", "-", "-xnone"
    run(*gcc, "-o", tmp_path / "p", input=program_of(RENAMED, cold=["f_f.cold.1"]))
    listed = named("^f_|unlikely", write_list(tmp_path, tmp_path / "p"))
    assert listed == {name.split(".")[0] for name in RENAMED}

    idle = ["f_f.cold.1", "f_a2", "f_ee.llvm.1", "f_other.isra.0"]
    source = program_of(RENAMED.values(), cold=idle)
    for linker in ALL_LINKERS:
        hot = link_in_order(tmp_path, linker, *gcc, input=source)
        assert named("^f_|unlikely", hot) == set(RENAMED.values())

    # The list gave lld no reason to look for this one.
    source = program_of([*RENAMED.values()][1:] + ["f_a.llvm.5"])
    flags = *use_linker("lld"), *flags_for(tmp_path, "hot.txt", "lld")
    run(*gcc, *flags, cwd=tmp_path, input=source)
    assert "f_a.llvm.5" not in in_hot_range(tmp_path / "a.out")
    assert check(tmp_path / "a.out", "--order", tmp_path / "hot.txt")["order"]["gone_names"] == 1


SPLIT = f"""
#include <stdio.h>
#include <stdlib.h>
#define KEEP __attribute__((noinline))
volatile int one = 1;
KEEP __attribute__((cold)) void rarely(void) {{ one = 1; }}
KEEP __attribute__((cold)) void f_marked_cold(void) {{ {SPIN} }}
KEEP void f_fails_never(int x) {{
  {SPIN}
  if (x > 5) {{ rarely(); printf("%d", one); printf("%d %d", x, one); puts(""); abort(); }}
}}
KEEP void f_fails_often(int x) {{
  if (x) {{ rarely(); {SPIN} rarely(); rarely(); }}
  one = 1;
}}
static KEEP void f_cloned(int x, int unused) {{ {SPIN} one = x; }}
int main(void) {{
  f_fails_never(one), f_fails_often(one), f_cloned(1, 2);
  void (*volatile call)(void) = f_marked_cold;
  call();
}}
"""


def test_cold_part_is_hot_only_by_its_own_samples(tmp_path):
    command = "gcc", "-O2", "-ffunction-sections", "-xc", "-", "-xnone"
    run(*command, "-o", tmp_path / "p", input=SPLIT)
    symbols = named("^f_", addresses(tmp_path / "p"))
    (idle,) = named(r"f_fails_never\.cold", symbols)
    assert named(r"f_fails_often\.cold", symbols)
    write_list(tmp_path, tmp_path / "p")
    for linker in LINKERS:
        hot = named("^f_", link_in_order(tmp_path, linker, *command, input=SPLIT))
        assert hot - {"f_fails_often"} == symbols - {idle, "f_fails_often"}


RUST = """
use std::{collections::BTreeMap, ptr};
pub struct Table<T>(Vec<T>);
pub trait Work { fn hot_by_trait(&self); }
UNRELATED
macro_rules! spin { ($n:expr) => {
    let mut x = 0u64;
    for i in 0..60_000_000u64 { unsafe { ptr::write_volatile(&mut x, i + $n) } }
} }
impl<T> Table<T> {
    #[inline(never)] fn hot_method(&self) { spin!(self.0.len() as u64); }
    #[inline(never)] fn idle_method(&self) { spin!(self.0.len() as u64 * 7); }
}
impl Work for Table<u8> { #[inline(never)] fn hot_by_trait(&self) { spin!(2); } }
mod inner { #[inline(never)] pub fn hot_generic<T>(_: &T, n: u64) {
    let mut x = 0u64;
    for i in 0..60_000_000u64 { unsafe { std::ptr::write_volatile(&mut x, i ^ n) } }
} }
#[inline(never)] #[cold] fn hot_though_marked_cold() { spin!(5); }
fn main() {
    let table = Table(vec![1u8; std::env::args().count()]);
    table.hot_method();
    table.hot_by_trait();
    inner::hot_generic(&BTreeMap::<Table<u8>, Table<u16>>::new(), table.0.len() as u64);
    hot_though_marked_cold();
    if table.0.len() > 5 { table.idle_method() }
}
"""


@pytest.mark.parametrize(
    "rustc, mangling", [("/usr/bin/rustc", "legacy"), ("/usr/bin/rustc", "v0"), ("rustc", "v0")]
)
def test_rust(tmp_path, rustc, mangling):
    """Cargo turns a package's version into -C metadata."""
    need(rustc)
    if rustc == "rustc" and shutil.which(rustc) == "/usr/bin/rustc":
        pytest.skip("there is no other rustc than Debian's")

    def command(version, unrelated):
        (tmp_path / "app.rs").write_text(RUST.replace("UNRELATED", unrelated))
        options = f"-Csymbol-mangling-version={mangling}", "-Zunstable-options"
        return rustc, "-O", "--edition=2021", f"-Cmetadata={version}", *options, tmp_path / "app.rs"

    env = {"RUSTC_BOOTSTRAP": 1}  # to ask for the legacy mangling by name
    run(*command(1, ""), "-o", tmp_path / "p", env=env)
    before = named(r"\dhot_", addresses(tmp_path / "p"))
    write_list(tmp_path, tmp_path / "p")
    for linker in LINKERS:
        second = command(2, "impl Table<i8> {} impl Table<i16> {}")
        hot = named(r"\d(hot|idle)_", link_in_order(tmp_path, linker, *second, env=env))
        assert hot == named(r"\dhot_", addresses(tmp_path / "ordered"))
        assert len(hot) == 4 and not hot & before

    (tmp_path / "exact.txt").write_text("\n".join(before))
    findings = check(tmp_path / "ordered", "--order", tmp_path / "exact.txt")["findings"]
    fixes = {finding["fix"] for finding in findings if "order" in finding["rule"]}
    assert len(fixes) == 1 and "has changed their hashes" in fixes.pop()
    findings = check(tmp_path / "p", "--order", tmp_path / "hot.txt")["findings"]
    assert not [finding for finding in findings if "-ffunction-sections" in finding["fix"]]


@pytest.mark.parametrize("linker, folder", [("bfd", "a"), ("gold", "b"), ("lld", "my project")])
def test_cargo_example(tmp_path, linker, folder):
    need("/usr/bin/cargo", f"ld.{linker}")
    project = shutil.move(example("order-cargo", tmp_path), tmp_path / folder)
    manifest, program = project / "Cargo.toml", project / "target/release/primes"
    manifest.write_text(manifest.read_text().replace("1.0.0", "1.1.0"))
    env = TOOLS_ON_PATH | {"LINKER": linker, "CARGO_HOME": tmp_path, "HOME": tmp_path}
    env["CARGO_NET_OFFLINE"] = "true"

    def hot_functions():
        return set(re.findall(r"\d(add|is_prime|digit_sum|read_limit)", str(in_hot_range(program))))

    run("cargo", "build", "--release", cwd=project, env=env)
    assert hot_functions() == {"add", "is_prime", "digit_sum"}

    (project / "hot.txt").write_text("main\n")
    guide = (TOP / "docs/ordering.md").read_text().partition("\n## Rust")[2]
    run("sh", "-ec", re.search(r"```sh\n(.*?)```", guide, re.S)[1], cwd=project, env=env)
    assert {"is_prime", "digit_sum"} <= hot_functions() <= {"add", "is_prime", "digit_sum"}
    assert tool_json("check", "--order", project / "hot.txt", program)["files"][0]["ok"]
