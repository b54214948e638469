"""The inner loops. A plane is one qubit's value in every term of the state, 64 terms to a word."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

# A step of the code is a row (opcode, a, b, c, repeats). A call has (callee, first span, spans) as a, b, c.
OP_X, OP_CX, OP_CCX, OP_AND, OP_UNAND, OP_Z, OP_CZ, OP_CALL, OP_CALL_INVERSE = range(9)


@njit(cache=True)
def run_code(
    steps: NDArray[np.int32],
    spans: NDArray[np.int32],
    callees: NDArray[np.int32],
    blocks: NDArray[np.int64],
    wires: NDArray[np.int32],
    inverted: bool,
    stack_size: int,
    depth: int,
    planes: NDArray[np.uint64],
    signs: NDArray[np.uint64],
    mask: NDArray[np.uint64],
) -> bool:
    """Run the last of `blocks`, gate by gate. Returns whether an undone AND left its target nonzero.

    A row of `blocks` is (first step, steps, first span, first callee, width); a row of `spans` is
    (first wire, wires, stride).
    """
    words = len(mask)
    maps = np.empty(stack_size, np.int32)
    maps[: len(wires)] = wires
    # A frame is (block, steps done, repeats done of the current step, backwards, where its wire map starts).
    frames = np.empty((depth, 5), np.int64)
    level, block, done, repeat, backwards, base = 0, len(blocks) - 1, 0, 0, int(inverted), 0
    residue = np.uint64(0)
    while True:
        count = blocks[block, 1]
        if done == count:
            if level == 0:
                return bool(residue)
            level -= 1
            block, done, repeat = frames[level, 0], frames[level, 1], frames[level, 2]
            backwards, base = frames[level, 3], frames[level, 4]
            continue
        row = blocks[block, 0] + (count - 1 - done if backwards else done)
        op = steps[row, 0]
        if op >= OP_CALL:
            repeats = steps[row, 4]
            callee_backwards = backwards ^ (op - OP_CALL)
            turn = repeats - 1 - repeat if callee_backwards else repeat
            callee_base = slot = base + blocks[block, 4]
            first_span = blocks[block, 2] + steps[row, 2]
            for span in range(first_span, first_span + steps[row, 3]):
                start = base + spans[span, 0] + turn * spans[span, 2]
                for offset in range(spans[span, 1]):
                    maps[slot + offset] = maps[start + offset]
                slot += spans[span, 1]
            repeat += 1
            if repeat == repeats:
                done, repeat = done + 1, 0
            frames[level, 0], frames[level, 1], frames[level, 2] = block, done, repeat
            frames[level, 3], frames[level, 4] = backwards, base
            level += 1
            block = callees[blocks[block, 3] + steps[row, 1]]
            done, repeat, backwards, base = 0, 0, callee_backwards, callee_base
            continue
        done += 1
        a, b, c = maps[base + steps[row, 1]], maps[base + steps[row, 2]], maps[base + steps[row, 3]]
        if op == OP_CX:
            for word in range(words):
                planes[b, word] ^= planes[a, word]
        elif op == OP_X:
            for word in range(words):
                planes[a, word] ^= mask[word]
        elif op == OP_Z:
            for word in range(words):
                signs[word] ^= planes[a, word]
        elif op == OP_CZ:
            for word in range(words):
                signs[word] ^= planes[a, word] & planes[b, word]
        else:
            for word in range(words):
                planes[c, word] ^= planes[a, word] & planes[b, word]
            if op == (OP_AND if backwards else OP_UNAND):
                for word in range(words):
                    residue |= planes[c, word]


@njit(cache=True)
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
