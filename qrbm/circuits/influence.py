"""Lemmas 2 and 3: the empirical probability and the influence of a candidate, in a register."""

import numpy as np
from numpy.typing import NDArray

from qrbm.circuits.block import CX, Block, X
from qrbm.circuits.builder import Builder
from qrbm.circuits.counting import counter
from qrbm.circuits.division import divider
from qrbm.circuits.logic import exceeds
from qrbm.circuits.table import Table
from qrbm.scores import Influence


def count_plus(table: Table, rows: NDArray[np.intp] | range, count_bits: int, name: str) -> Block:
    """|j⟩|0⟩ → |j⟩|the number of `rows` in which node j is +1⟩: P̂ of Lemma 2, in units of 1/M.

    Registers: `index` and `count`. Each word is queried, summed and queried again to clear it.
    Cost: 2m queries for m rows, and about m ANDs beside the lookups.
    """
    b = Builder(name)
    index, count = b.register("index", table.index_bits), b.register("count", count_bits)
    for word in table.words(rows, [len(rows)]):
        size = len(word.oracle.rows)
        step = Builder()
        step_index, step_count = step.register("index", len(index)), step.register("count", count_bits)
        with step.scratch() as scratch:
            samples = step.fresh(size)
            step.call(word.oracle, step_index, samples)
            scratch.ready()
            step.call(counter(size, count_bits, accumulate=size < len(rows)), samples, step_count)
        b.call(step.build(), index, count, repeats=word.repeats)
    return b.build()


def probability(table: Table, score: Influence) -> Block:
    """|j⟩|0⟩ → |j⟩|P̂(X_{S∪{j}} all +1)⟩ (Lemma 2).

    Registers: `index`, and `value` with `score.fraction_bits` = f fraction bits, rounded down, in f + 2 bits.
    Cost: 4|M_S| queries, two counts and a division by M.
    """
    b = Builder("probability")
    index, value = b.register("index", table.index_bits), b.register("value", score.fraction_bits + 2)
    bits = score.sample_count.bit_length()
    with b.scratch() as scratch:
        count = b.fresh(bits)
        b.call(count_plus(table, score.strata.rows, bits, "count_a"), index, count)
        samples = b.constant(score.sample_count, bits)
        scratch.ready()
        b.call(divider(bits, bits, score.fraction_bits, len(value) - 1), count, samples, value[:-1])
    return b.build()


def influence(table: Table, score: Influence) -> Block:
    """U_inf: |j⟩|0⟩ → |j⟩|Î_u(S ∪ {j})⟩ (Lemma 3), equal to `Influence.value`.

    Registers: `index`, and `value`: two's complement with f = 2⌈log₂ M⌉ fraction bits, in f + 2 bits. Where
    the influence is undefined it holds −1 − 2^−f, which is below every defined value.
    The two probabilities of Eq. 12 are held as counts a and b, since their 1/M cancels in Eq. 6.
    Cost: 4(|M_S| + |M_{S∪{u}}|) queries, four counts and a division.
    """
    b = Builder("influence")
    index, value = b.register("index", table.index_bits), b.register("value", score.fraction_bits + 2)
    rows = score.strata.rows
    rows_with_u = rows[int(score.strata.sizes[:, 0].sum()) :]
    a_bits, b_bits = (max(len(part).bit_length(), 1) for part in (rows, rows_with_u))
    divide = divider(b_bits, a_bits, score.fraction_bits + 1, len(value))
    with b.scratch() as scratch:
        count_a, count_b = b.fresh(a_bits), b.fresh(b_bits)
        b.call(count_plus(table, rows, a_bits, "count_a"), index, count_a)
        b.call(count_plus(table, rows_with_u, b_bits, "count_b"), index, count_b)
        if score.support > 1:
            # Too little support becomes 0/0, like none.
            supported = exceeds(b, count_a, score.support - 1)
            count_a, count_b = (
                b.copy([b.both(supported, bit) for bit in count]) for count in (count_a, count_b)
            )
        scratch.ready()
        b.call(divide, count_b, count_a, value)
    # Subtract 1, which is 2^f in this format.
    b.gate(X, value[-2])
    b.gate(CX, value[-2], value[-1])
    return b.build()
