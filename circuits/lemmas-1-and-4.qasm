OPENQASM 3.0;
// {"kind": "configurations", "nodes": 4, "samples": 7, "word": 7, "node": null, "given": ["B", "C"], "method": null, "score": null, "best": null, "iterations": null, "fraction_bits": null, "construction": "paper", "uncompute": "unitary", "backend": null, "sample_queries": 14}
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
gate qrbm_sample_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9 {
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
qubit[2] given_0;
qubit[2] given_1;
qubit[7] samples_0;
qubit[7] samples_1;
qubit[1] work;
x given_0[0];
qrbm_sample given_0[0], given_0[1], samples_0[0], samples_0[1], samples_0[2], samples_0[3], samples_0[4], samples_0[5], samples_0[6], work[0];
x given_1[1];
qrbm_sample_2 given_1[0], given_1[1], samples_1[0], samples_1[1], samples_1[2], samples_1[3], samples_1[4], samples_1[5], samples_1[6], work[0];
