"""Restricted Boltzmann Machines: their graphs, exact statistics and samples."""

from qrbm.model.rbm import RBM

__all__ = ["RBM"]
