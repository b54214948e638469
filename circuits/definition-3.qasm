OPENQASM 3.0;
// {"kind": "sample-oracle", "nodes": 4, "samples": 7, "word": 7, "node": null, "given": null, "method": null, "score": null, "best": null, "iterations": null, "fraction_bits": null, "construction": "paper", "uncompute": "unitary", "backend": null, "sample_queries": 7}
include "stdgates.inc";
gate qrbm_sample _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9 {
  x _gate_q_2;
  x _gate_q_3;
  x _gate_q_5;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_1, _gate_q_3;
  cx _gate_q_1, _gate_q_4;
  cx _gate_q_1, _gate_q_7;
  ccx _gate_q_1, _gate_q_0, _gate_q_9;
  cx _gate_q_9, _gate_q_3;
  cx _gate_q_9, _gate_q_7;
  cx _gate_q_9, _gate_q_8;
  ccx _gate_q_1, _gate_q_0, _gate_q_9;
}
qubit[2] index;
qubit[7] word;
qubit[1] work;
qrbm_sample index[0], index[1], word[0], word[1], word[2], word[3], word[4], word[5], word[6], work[0];
