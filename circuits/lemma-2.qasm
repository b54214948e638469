OPENQASM 3.0;
// {"kind": "probability", "nodes": 4, "samples": 7, "word": 7, "node": null, "given": ["B"], "method": null, "score": null, "best": null, "iterations": null, "fraction_bits": 6, "construction": "paper", "uncompute": "unitary", "backend": null, "sample_queries": 20}
include "stdgates.inc";
gate qrbm_sample _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  x _gate_q_2;
  x _gate_q_3;
  x _gate_q_5;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_1, _gate_q_3;
  cx _gate_q_1, _gate_q_4;
  ccx _gate_q_1, _gate_q_0, _gate_q_7;
  cx _gate_q_7, _gate_q_3;
  ccx _gate_q_1, _gate_q_0, _gate_q_7;
}
gate qrbm_count_ones _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  cx _gate_q_0, _gate_q_1;
  cx _gate_q_2, _gate_q_0;
  x _gate_q_1;
  ccx _gate_q_0, _gate_q_1, _gate_q_5;
  cx _gate_q_2, _gate_q_5;
  cx _gate_q_1, _gate_q_2;
  x _gate_q_2;
  cx _gate_q_2, _gate_q_3;
  cx _gate_q_4, _gate_q_2;
  x _gate_q_3;
  ccx _gate_q_2, _gate_q_3, _gate_q_6;
  cx _gate_q_4, _gate_q_6;
  cx _gate_q_3, _gate_q_4;
  x _gate_q_4;
  ccx _gate_q_5, _gate_q_6, _gate_q_7;
  cx _gate_q_5, _gate_q_6;
}
gate qrbm_count_ones_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  cx _gate_q_5, _gate_q_6;
  ccx _gate_q_5, _gate_q_6, _gate_q_7;
  x _gate_q_4;
  cx _gate_q_3, _gate_q_4;
  cx _gate_q_4, _gate_q_6;
  ccx _gate_q_2, _gate_q_3, _gate_q_6;
  x _gate_q_3;
  cx _gate_q_4, _gate_q_2;
  cx _gate_q_2, _gate_q_3;
  x _gate_q_2;
  cx _gate_q_1, _gate_q_2;
  cx _gate_q_2, _gate_q_5;
  ccx _gate_q_0, _gate_q_1, _gate_q_5;
  x _gate_q_1;
  cx _gate_q_2, _gate_q_0;
  cx _gate_q_0, _gate_q_1;
}
gate qrbm_count _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  qrbm_count_ones _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_4, _gate_q_5;
  cx _gate_q_9, _gate_q_6;
  cx _gate_q_10, _gate_q_7;
  qrbm_count_ones_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_count_a _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12 {
  qrbm_sample _gate_q_0, _gate_q_1, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
  qrbm_count _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_10, _gate_q_11, _gate_q_12;
  qrbm_sample _gate_q_0, _gate_q_1, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_add_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9 {
  cx _gate_q_0, _gate_q_3;
  ccx _gate_q_0, _gate_q_3, _gate_q_7;
  cx _gate_q_7, _gate_q_4;
  cx _gate_q_1, _gate_q_7;
  ccx _gate_q_4, _gate_q_7, _gate_q_8;
  cx _gate_q_1, _gate_q_8;
  cx _gate_q_8, _gate_q_5;
  cx _gate_q_2, _gate_q_8;
  ccx _gate_q_5, _gate_q_8, _gate_q_9;
  cx _gate_q_2, _gate_q_9;
  cx _gate_q_9, _gate_q_6;
  cx _gate_q_2, _gate_q_9;
  ccx _gate_q_5, _gate_q_8, _gate_q_9;
  cx _gate_q_2, _gate_q_8;
  cx _gate_q_2, _gate_q_5;
  cx _gate_q_1, _gate_q_8;
  ccx _gate_q_4, _gate_q_7, _gate_q_8;
  cx _gate_q_1, _gate_q_7;
  cx _gate_q_1, _gate_q_4;
  ccx _gate_q_0, _gate_q_3, _gate_q_7;
}
gate qrbm_add _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9 {
  ccx _gate_q_0, _gate_q_3, _gate_q_7;
  cx _gate_q_1, _gate_q_4;
  cx _gate_q_1, _gate_q_7;
  ccx _gate_q_4, _gate_q_7, _gate_q_8;
  cx _gate_q_1, _gate_q_8;
  cx _gate_q_2, _gate_q_5;
  cx _gate_q_2, _gate_q_8;
  ccx _gate_q_5, _gate_q_8, _gate_q_9;
  cx _gate_q_2, _gate_q_9;
  cx _gate_q_9, _gate_q_6;
  cx _gate_q_2, _gate_q_9;
  ccx _gate_q_5, _gate_q_8, _gate_q_9;
  cx _gate_q_2, _gate_q_8;
  cx _gate_q_8, _gate_q_5;
  cx _gate_q_1, _gate_q_8;
  ccx _gate_q_4, _gate_q_7, _gate_q_8;
  cx _gate_q_1, _gate_q_7;
  cx _gate_q_7, _gate_q_4;
  ccx _gate_q_0, _gate_q_3, _gate_q_7;
  cx _gate_q_0, _gate_q_3;
}
gate qrbm_add_or_subtract _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_7;
  qrbm_add _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_7;
}
gate qrbm_add_or_subtract_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_4;
  qrbm_add_dg _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_4;
}
gate qrbm_divide _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16 {
  qrbm_add_dg _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_13;
  cx _gate_q_13, _gate_q_12;
  cx _gate_q_12, _gate_q_13;
  qrbm_add_or_subtract _gate_q_12, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_2;
  cx _gate_q_2, _gate_q_11;
  cx _gate_q_11, _gate_q_2;
  qrbm_add_or_subtract _gate_q_11, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_1;
  cx _gate_q_1, _gate_q_10;
  cx _gate_q_10, _gate_q_1;
  qrbm_add_or_subtract _gate_q_10, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_1, _gate_q_2, _gate_q_13, _gate_q_0, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_0;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_9, _gate_q_0;
  qrbm_add_or_subtract _gate_q_9, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_13;
  cx _gate_q_13, _gate_q_8;
  cx _gate_q_8, _gate_q_13;
  qrbm_add_or_subtract _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_2;
  cx _gate_q_2, _gate_q_7;
  cx _gate_q_7, _gate_q_2;
  qrbm_add_or_subtract _gate_q_7, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_1;
  cx _gate_q_1, _gate_q_6;
  cx _gate_q_6, _gate_q_1;
  cx _gate_q_6, _gate_q_1;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_7, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_7, _gate_q_2;
  x _gate_q_2;
  qrbm_add_or_subtract_dg _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_8, _gate_q_13;
  x _gate_q_13;
  qrbm_add_or_subtract_dg _gate_q_9, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_9, _gate_q_0;
  x _gate_q_0;
  qrbm_add_or_subtract_dg _gate_q_10, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_1, _gate_q_2, _gate_q_13, _gate_q_0, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_10, _gate_q_1;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_11, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_11, _gate_q_2;
  x _gate_q_2;
  qrbm_add_or_subtract_dg _gate_q_12, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_12, _gate_q_13;
  x _gate_q_13;
  qrbm_add _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
}
gate qrbm_count_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  qrbm_count_ones _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_10, _gate_q_7;
  cx _gate_q_9, _gate_q_6;
  cx _gate_q_4, _gate_q_5;
  qrbm_count_ones_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_count_a_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12 {
  qrbm_sample _gate_q_0, _gate_q_1, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
  qrbm_count_dg _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_10, _gate_q_11, _gate_q_12;
  qrbm_sample _gate_q_0, _gate_q_1, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
}
qubit[2] index;
qubit[8] value;
qubit[11] work;
qrbm_count_a index[0], index[1], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10];
x work[3];
x work[4];
x work[5];
qrbm_divide work[0], work[1], work[2], work[3], work[4], work[5], value[0], value[1], value[2], value[3], value[4], value[5], value[6], work[6], work[7], work[8], work[9];
x work[5];
x work[4];
x work[3];
qrbm_count_a_dg index[0], index[1], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10];
