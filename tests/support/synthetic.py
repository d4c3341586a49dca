"""ELF files with any layout, class and byte order, written without a linker."""

import struct
from types import SimpleNamespace

from .commands import HUGE

R, RX, RW = 4, 5, 6
PT_LOAD, PT_GNU_RELRO = 1, 0x6474E552


def segment(flags, vaddr, size, offset=None, align=HUGE, kind=PT_LOAD, memsz=None):
    return SimpleNamespace(
        p_type=kind,
        p_flags=flags,
        p_vaddr=vaddr,
        p_filesz=size,
        p_memsz=memsz or size,
        p_align=align,
        p_offset=vaddr if offset is None else offset,
    )


def good_layout():
    return [segment(R, 0, 0x1000), segment(RX, HUGE, 2 * HUGE), segment(RW, 3 * HUGE, 0x1000)]


def write_elf(path, segments, bits=64, order="<", machine=62, pie=True):
    word = "Q" if bits == 64 else "I"
    ehsize, phentsize = (64, 56) if bits == 64 else (52, 32)
    data = b"\x7fELF" + bytes([bits // 32, 1 if order == "<" else 2, 1]) + bytes(9)
    data += struct.pack(
        f"{order}HHI3{word}I6H",
        3 if pie else 2,
        machine,
        1,
        next((s.p_vaddr for s in segments if s.p_flags == RX), 0),
        ehsize,
        0,
        0,
        ehsize,
        phentsize,
        len(segments),
        0,
        0,
        0,
    )
    for s in segments:
        place = (s.p_offset, s.p_vaddr, s.p_vaddr, s.p_filesz, s.p_memsz)
        data += (
            struct.pack(order + "II6Q", s.p_type, s.p_flags, *place, s.p_align)
            if bits == 64
            else struct.pack(order + "8I", s.p_type, *place, s.p_flags, s.p_align)
        )
    with open(path, "wb") as file:
        file.write(data)
        file.truncate(max(len(data), *(s.p_offset + s.p_filesz for s in segments)))
    return path


def edit(path, offset, layout, *values):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(struct.pack(layout, *values))


def remove_section_headers(path):
    edit(path, 40, "<Q", 0)
    edit(path, 60, "<HH", 0, 0)


def set_load_alignment(path, alignment):
    with open(path, "rb") as file:
        head = file.read(4096)
    for at in range(64, 64 + 56 * struct.unpack_from("<H", head, 56)[0], 56):
        if struct.unpack_from("<I", head, at)[0] == PT_LOAD:
            edit(path, at + 48, "<Q", alignment)
