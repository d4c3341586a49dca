"""The distribution's compilers as large programs to work on."""

import re
import shutil
import subprocess
from pathlib import Path

from .commands import MIB, environment, need, run
from .witness import Code, smaps_of

SOURCE = '#include <map>\n#include <string>\nint f(std::map<std::string, int> m) { return m["a"]; }'


def compile_from_pipe(command, source, witness, env=None):
    """The output of a compiler, and the code of WITNESS while it waits for the end of its input."""
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(env)
    ) as process:
        # More than a pipe holds, so the compiler is reading when the write returns.
        process.stdin.write(source.encode() + b"\n" * MIB)
        process.stdin.flush()
        code = Code(smaps_of(process.pid), witness)
        output = process.communicate()[0]
    assert process.returncode == 0 and output
    return output, code


def libllvm():
    need("clang++")
    return Path(re.search(r"libLLVM\S+ => (\S+)", run("ldd", shutil.which("clang++")).stdout)[1])
