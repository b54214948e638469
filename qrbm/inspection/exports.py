"""Writing a Qiskit circuit as QPY or OpenQASM 3."""

import json
from collections import Counter
from pathlib import Path

from qiskit import QuantumCircuit, qasm3, qpy
from qiskit.circuit import Gate

from qrbm.circuits.block import Block
from qrbm.circuits.lowering import Form, Lowering


class UniqueNames(Lowering):
    """Makes each distinct block one gate object with a name of its own, such as qrbm_add and qrbm_add_2.

    OpenQASM needs that, and its exporter would otherwise compare whole definitions to find the repeats.
    """

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self._uses: Counter[str] = Counter()

    def _named(self, block: Block, inverted: bool) -> Gate:
        name = super()._named(block, inverted).name
        self._uses[name] += 1
        gate = Gate(name if self._uses[name] == 1 else f"{name}_{self._uses[name]}", block.width, [])
        gate.definition = self.body(block, inverted)
        return gate


def write_qasm(circuit: QuantumCircuit, path: Path) -> None:
    """OpenQASM has no metadata, so it goes in a comment: one line of ASCII JSON, whatever the names."""
    version, _, rest = qasm3.dumps(circuit).partition("\n")
    path.write_text(f"{version}\n// {json.dumps(circuit.metadata)}\n{rest}", encoding="utf-8", newline="\n")


def write_qpy(circuit: QuantumCircuit, path: Path) -> None:
    with path.open("wb") as file:
        qpy.dump(circuit, file)
