"""Independent readings of ELF files (pyelftools) and of smaps. Shares no code with hugealign."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from elftools.elf.elffile import ELFFile

from .commands import HUGE

PAGE = 4096
X, W = 1, 2


def segments(path, kind="PT_LOAD"):
    with open(path, "rb") as file:
        return [s.header for s in ELFFile(file).iter_segments() if s["p_type"] == kind]


def code_segments(path):
    return [s for s in segments(path) if s.p_flags & X]


def sections(path):
    with open(path, "rb") as file:
        return {s.name: s.header for s in ELFFile(file).iter_sections()}


def offset_of(function, path):
    with open(path, "rb") as file:
        elf = ELFFile(file)
        (symbol,) = elf.get_section_by_name(".symtab").get_symbol_by_name(function)
        return next(elf.address_offsets(symbol["st_value"]))


def build_id(path):
    with open(path, "rb") as file:
        notes = [n for s in ELFFile(file).iter_segments("PT_NOTE") for n in s.iter_notes()]
        return next((n.n_desc for n in notes if n.n_type == "NT_GNU_BUILD_ID"), None)


def window_kinds(loads, bias=0, size=HUGE):
    """{address: (kind, code bytes)}, found by listing every page."""
    owners, code = {}, Counter()
    for s in loads:
        start = bias + s.p_vaddr
        for page in range(start // PAGE, (start + s.p_memsz - 1) // PAGE + 1):
            owners.setdefault(page, set()).add(
                "w" if s.p_flags & W else "x" if s.p_flags & X else "r"
            )
            if s.p_flags & X:
                code[page * PAGE // size * size] += min(
                    start + s.p_filesz, (page + 1) * PAGE
                ) - max(start, page * PAGE)
    kinds, first, last = {}, min(owners), max(owners)
    for address, code_bytes in sorted(code.items()):
        pages = range(address // PAGE, (address + size) // PAGE)
        seen = set().union(*(owners.get(page, {"gap"}) for page in pages))
        outside = pages[0] < first or pages[-1] > last
        kind = (
            "stray"
            if code_bytes < PAGE
            else "blocked"
            if "w" in seen or outside
            else "mixed"
            if "r" in seen
            else "padded"
            if "gap" in seen
            else "code"
        )
        kinds[address] = (kind, code_bytes)
    return kinds


@dataclass
class Mapping:
    start: int
    end: int
    access: str
    offset: int
    path: str
    sizes: dict = field(default_factory=dict)
    flags: list = field(default_factory=list)

    @property
    def huge(self):
        return sum(
            size
            for key, size in self.sizes.items()
            if re.search("PmdMapped|AnonHugePages|_Hugetlb", key)
        )

    @property
    def backing(self):
        return (
            "hugetlb"
            if "ht" in self.flags
            else "memfd"
            if self.path.startswith("/memfd:")
            else "file"
            if self.path.startswith("/")
            else "anonymous"
        )


def parse_smaps(text: str) -> list[Mapping]:
    mappings = []
    for line in text.splitlines():
        if match := re.fullmatch(r"([0-9a-f]+)-([0-9a-f]+) (\S{4}) (\S+) \S+ \d+ *(.*)", line):
            start, end, access, offset, path = match.groups()
            mappings.append(Mapping(int(start, 16), int(end, 16), access, int(offset, 16), path))
        elif match := re.fullmatch(r"(\w+): +(\d+) kB", line):
            mappings[-1].sizes[match[1]] = int(match[2]) * 1024
        elif line.startswith("VmFlags:"):
            mappings[-1].flags = line.split()[1:]
    return mappings


def smaps_of(pid: int) -> str:
    return Path(f"/proc/{pid}/smaps").read_text(errors="replace")


def is_embedded_stub(segment, loads):
    behind_data = any(s.p_flags & W and s.p_vaddr < segment.p_vaddr for s in loads)
    return behind_data and segment.p_memsz < 65536


class Code:
    """The code of the file at PATH as SMAPS shows it. It may run under another NAME."""

    def __init__(self, smaps, path, name=None):
        everything = parse_smaps(smaps)
        name = "/" + (name or Path(path).resolve().name)
        loads = [s for s in segments(path) if s.p_filesz]
        last = max(
            m.end
            for m in everything
            if m.backing == "file" and m.path.removesuffix(" (deleted)").endswith(name)
        )
        self.bias = last - -(-(loads[-1].p_vaddr + loads[-1].p_filesz) // PAGE) * PAGE
        ranges = [
            (self.bias + s.p_vaddr, self.bias + s.p_vaddr + s.p_filesz)
            for s in loads
            if s.p_flags & X and not is_embedded_stub(s, loads)
        ]
        self.size = sum(end - start for start, end in ranges)

        def code_in(low, high):
            return sum(max(0, min(high, end) - max(low, start)) for start, end in ranges)

        self.mappings, self.by_backing = [], Counter()
        for m in everything:
            if inside := code_in(m.start, m.end):
                self.mappings.append(m)
                first, last = -(-m.start // HUGE) * HUGE, m.end // HUGE * HUGE
                # smaps gives only a sum, unless that shows every whole window to be huge.
                huge = code_in(first, last) if m.huge == last - first else min(inside, m.huge)
                self.by_backing += Counter({m.backing: huge})
        self.huge = sum(self.by_backing.values())
        self.coverage = self.huge / self.size
        self.backings = set(self.by_backing)
        assert not any(m.access[1:3] == "wx" for m in self.mappings)
