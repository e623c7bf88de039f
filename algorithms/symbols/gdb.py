"""Names each address on standard input as gdb names the frames of a backtrace."""
import os
import sys
from typing import Any, Iterator

import gdb  # type: ignore


def location(symtab: Any, line: int) -> str:
    return f"{symtab.fullname() if symtab else '??'}:{line}"


def table_name(address: int) -> str:
    said = gdb.execute(f"info symbol {address}", to_string=True)
    return said.rsplit(" in section ", 1)[0] if " in section " in said else "??"


def frames(address: int) -> Iterator[tuple[str, str]]:
    place = gdb.find_pc_line(address)
    where, block = location(place.symtab, place.line), gdb.block_for_pc(address)
    is_named = False
    while block and not block.is_static and not block.is_global:
        if block.function:
            is_named = True
            yield block.function.print_name, where
            # The symbol of an inlined function has the place of its call.
            where = location(block.function.symtab, block.function.line)
        block = block.superblock
    if not is_named:
        yield table_name(address), where


for asked in sys.stdin:
    lines = [asked.strip(), *(line for frame in frames(int(asked, 16)) for line in frame)]
    os.write(1, "".join(f"{line}\n" for line in lines).encode())
