"""The inner loops. A plane is one qubit's value in every term of the state, 64 terms to a word."""

import numpy as np
from numpy.typing import NDArray

from qrbm.jit import kernel

# A step of the code is a row (opcode, a, b, c, repeats). Every gate is c ^= a & b, so the loop hardly
# branches: each block's wires start with a plane of ones, for X, and the plane of signs, for Z and CZ.
# A call has (callee, first span, spans) as a, b, c.
OP_GATE, OP_AND, OP_UNAND, OP_CALL, OP_CALL_INVERSE = range(5)
ONES, SIGNS, FIRST_WIRE = range(3)


@kernel()
def run_code(
    steps: NDArray[np.uint32],
    spans: NDArray[np.int32],
    callees: NDArray[np.int32],
    blocks: NDArray[np.int64],
    stack_size: int,
    depth: int,
    wires: NDArray[np.int32],
    inverted: bool,
    planes: NDArray[np.uint64],
) -> bool:
    """Run the last of `blocks`, gate by gate. Returns whether an undone AND left its target nonzero.

    The last two planes are the ones and the signs. A row of `blocks` is (first step, steps, first span,
    first callee, width); a row of `spans` is (first wire, wires, stride).
    """
    index = np.uint64  # numba checks a signed index for wrapping around, which would double the time.
    words, cells = index(planes.shape[1]), planes.ravel()
    maps = np.empty(stack_size, np.uint32)
    maps[ONES], maps[SIGNS] = len(planes) - 2, len(planes) - 1
    maps[FIRST_WIRE : FIRST_WIRE + len(wires)] = wires
    # A frame is (block, steps done, repeats done of the current step, backwards, where its wire map starts).
    frames = np.empty((depth, 5), np.int64)
    level, block, done, repeat, backwards, base = 0, len(blocks) - 1, 0, 0, int(inverted), 0
    residue = np.uint64(0)
    while True:
        first, count = blocks[index(block), 0], blocks[index(block), 1]
        undoing = OP_AND if backwards else OP_UNAND
        while done < count:
            row = index(first + (count - 1 - done if backwards else done))
            op = steps[row, 0]
            if op >= OP_CALL:
                break
            done += 1
            a = maps[index(base) + steps[row, 1]] * words
            b = maps[index(base) + steps[row, 2]] * words
            c = maps[index(base) + steps[row, 3]] * words
            watched = ~np.uint64(0) if op == undoing else np.uint64(0)
            if words == 1:
                cells[c] ^= cells[a] & cells[b]
                residue |= cells[c] & watched
            else:
                for word in range(words):
                    cells[c + word] ^= cells[a + word] & cells[b + word]
                    residue |= cells[c + word] & watched
        if done == count:
            if level == 0:
                return bool(residue)
            level -= 1
            frame = index(level)
            block, done, repeat = frames[frame, 0], frames[frame, 1], frames[frame, 2]
            backwards, base = frames[frame, 3], frames[frame, 4]
            continue
        repeats = np.int64(steps[row, 4])
        callee_backwards = backwards ^ (op == OP_CALL_INVERSE)
        turn = repeats - 1 - repeat if callee_backwards else repeat
        callee_base = base + FIRST_WIRE + blocks[index(block), 4]
        maps[index(callee_base + ONES)], maps[index(callee_base + SIGNS)] = maps[ONES], maps[SIGNS]
        slot, first_span = callee_base + FIRST_WIRE, blocks[index(block), 2] + np.int64(steps[row, 2])
        for span in range(first_span, first_span + np.int64(steps[row, 3])):
            start = base + FIRST_WIRE + spans[index(span), 0] + turn * spans[index(span), 2]
            length = spans[index(span), 1]
            if length == 1:
                maps[index(slot)] = maps[index(start)]
            else:
                for offset in range(length):
                    maps[index(slot + offset)] = maps[index(start + offset)]
            slot += length
        repeat += 1
        if repeat == repeats:
            done, repeat = done + 1, 0
        frame = index(level)
        frames[frame, 0], frames[frame, 1], frames[frame, 2] = block, done, repeat
        frames[frame, 3], frames[frame, 4] = backwards, base
        level += 1
        block = callees[index(blocks[index(block), 3]) + steps[row, 1]]
        done, repeat, backwards, base = 0, 0, callee_backwards, callee_base


@kernel()
def hadamard_rows(amplitudes: NDArray[np.complex128]) -> None:
    """Apply a Hadamard to every bit of the column number, in place."""
    size = amplitudes.shape[1]
    for row in amplitudes:
        half = 1
        while half < size:
            for start in range(0, size, 2 * half):
                for low in range(start, start + half):
                    first, second = row[low], row[low + half]
                    row[low], row[low + half] = first + second, first - second
            half *= 2
        row *= size**-0.5
