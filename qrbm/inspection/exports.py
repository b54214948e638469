"""Writing a Qiskit circuit as QPY or OpenQASM 3."""

import json
from pathlib import Path

from qiskit import QuantumCircuit, qasm3, qpy


def qasm(circuit: QuantumCircuit) -> str:
    """OpenQASM has no metadata, so it goes in a comment: one line of ASCII JSON, whatever the names."""
    version, _, rest = qasm3.dumps(circuit).partition("\n")
    return f"{version}\n// {json.dumps(circuit.metadata)}\n{rest}"


def export(circuit: QuantumCircuit, path: Path) -> None:
    if path.suffix.lower() == ".qasm":
        path.write_text(qasm(circuit), encoding="utf-8")
    else:
        with path.open("wb") as file:
            qpy.dump(circuit, file)
