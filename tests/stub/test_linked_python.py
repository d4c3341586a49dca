"""A real program, linked from the distribution's static library."""

import pytest

from support.commands import MIB, check, need_file, run
from support.machine import working_methods
from support.programs import LINKERS, link_flags, use_linker
from support.witness import Code, sections

pytestmark = pytest.mark.large
WORK = """
import json, re, zlib
table = {str(i): [i] * 9 for i in range(20000)}
text = zlib.decompress(zlib.compress(json.dumps(table).encode())).decode()
print(sum(map(int, re.findall(r"\\d+", text))))
print(open("/proc/self/smaps").read())
"""


@pytest.mark.parametrize("linker", LINKERS)
def test_python(tmp_path, linker):
    library = need_file("/usr/lib/python3*/config-*/libpython3*-pic.a")
    python = tmp_path / "python"
    main = (
        "int Py_BytesMain(int, char **); int main(int c, char **v) { return Py_BytesMain(c, v); }"
    )
    done = run(
        "gcc",
        "-xc",
        "-",
        "-xnone",
        library,
        "-lm",
        "-lz",
        "-lexpat",
        "-rdynamic",
        *use_linker(linker),
        *link_flags(linker),
        "-o",
        python,
        input=main
    )
    assert done.stderr == "" and sections(python)[".text"].sh_size > 2 * MIB
    assert check(python, "--require-stub")["findings"] == []

    for method, backing in working_methods().items():
        output = run(python, "-c", WORK, env={"HUGEALIGN": method, "PYTHONHOME": "/usr"}).stdout
        assert output.split()[0] == str(10 * sum(range(20000)))
        code = Code(output, python)
        assert code.coverage >= 0.99 and code.backings == {backing}
    run("strip", python)
    assert check(python, "--require-stub")["findings"] == []
