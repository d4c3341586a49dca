"""Completion, by pressing Tab in an interactive bash and zsh."""

import os
import pty
import re
import select
import shutil
import subprocess
import time

import pytest

from support.commands import BUILD, TOP, need, need_file

SOURCES = TOP / "tools/programs/front"
# Control-T prints the line as it stands, and clears it.
BASH_SETUP = r"""
. {library}; . {sources}/completion.bash
show() {{ printf '\n<<%s>>\n' "$READLINE_LINE"; READLINE_LINE=; }}
bind -x '"\C-t": show'
"""
ZSH_SETUP = r"""
fpath=({home} $fpath); autoload compinit; compinit -u -D
show() {{ printf '\n<<%s>>\n' "$BUFFER"; BUFFER=; }}
zle -N show; bindkey -e; bindkey '^T' show
"""


def start_bash(home):
    library = need_file("/usr/share/bash-completion/bash_completion")
    (home / "rc").write_text(BASH_SETUP.format(library=library, sources=SOURCES))
    return "bash", "--rcfile", home / "rc", "-i"


def start_zsh(home):
    need("zsh")
    shutil.copy(SOURCES / "completion.zsh", home / "_hugealign")
    (home / ".zshrc").write_text(ZSH_SETUP.format(home=home))
    return "zsh", "--no-globalrcs", "-i"


def read_until(terminal, pattern):
    text, deadline = b"", time.monotonic() + 60
    while not (match := re.search(pattern, text)):
        assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], text
        text += os.read(terminal, 65536)
    return match


@pytest.fixture(scope="module", params=[start_bash, start_zsh], ids=["bash", "zsh"])
def complete(request, tmp_path_factory):
    """complete(LINE) is the line after one Tab."""
    home = tmp_path_factory.mktemp("home")
    (home / "some-file").touch()
    (home / "bin").mkdir()
    (home / "bin/some-command").touch(0o755)
    env = {"HOME": home, "PATH": f"{BUILD}/tools:{home}/bin:/usr/bin:/bin", "TERM": "vt100"}
    terminal, side = pty.openpty()
    command = "setsid", "--ctty", *request.param(home)
    streams = {"stdin": side, "stdout": side, "stderr": side}
    with subprocess.Popen(command, cwd=home, env=env, **streams) as shell:

        def press_tab(line):
            os.write(terminal, f"{line}\t\x14".encode())
            return read_until(terminal, rb"<<(.*)>>")[1].decode().rstrip()

        try:
            read_until(terminal, rb"[#$%] ")
            yield press_tab
        finally:
            shell.kill()
    os.close(terminal)
    os.close(side)


@pytest.mark.parametrize(
    "typed, rest",
    [
        ("hugealign sta", "tus"),
        ("hugealign help doc", "tor"),
        ("hugealign --ver", "sion"),
        ("hugealign status --min-cov", "erage"),
        ("hugealign-status --al", "l"),
        ("hugealign-collapse --wat", "ch"),
        ("hugealign status --format pro", "metheus"),
        ("hugealign-check --format=ju", "nit"),
        ("hugealign run --options file,wid", "en"),
        ("hugealign run --user roo", "t"),
        ("hugealign check --quiet some-", "file"),
        ("hugealign patch -o some-", "file"),
        ("hugealign service ena", "ble"),
        ("hugealign -- some-", "command"),
        ("hugealign run --with some-file some-", "command"),
        ("hugealign run --options=log -- some-", "command"),
        ("hugealign -- hugealign-run --tmp", "fs"),
        ("hugealign run --options=log hugealign-status --al", "l"),
        ("hugealign run some-command --tmp", ""),
    ],
)
def test_tab(complete, typed, rest):
    assert complete(typed).removesuffix("=") == typed + rest
