OPENQASM 3.0;
// {"kind": "mark", "nodes": 4, "samples": 7, "word": 7, "node": "A", "given": ["B"], "method": "influence", "score": "influence", "best": "C", "iterations": null, "fraction_bits": null, "construction": "paper", "uncompute": "unitary", "backend": null, "sample_queries": 64}
include "stdgates.inc";
gate qrbm_sample _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  x _gate_q_4;
  x _gate_q_5;
  x _gate_q_6;
  cx _gate_q_0, _gate_q_2;
  cx _gate_q_0, _gate_q_3;
  cx _gate_q_1, _gate_q_2;
  cx _gate_q_1, _gate_q_5;
  ccx _gate_q_1, _gate_q_0, _gate_q_7;
  cx _gate_q_7, _gate_q_5;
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
gate qrbm_sample_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5 {
  x _gate_q_2;
  x _gate_q_3;
  x _gate_q_4;
  cx _gate_q_1, _gate_q_3;
  ccx _gate_q_1, _gate_q_0, _gate_q_5;
  cx _gate_q_5, _gate_q_3;
  ccx _gate_q_1, _gate_q_0, _gate_q_5;
}
gate qrbm_count_ones_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3 {
  cx _gate_q_0, _gate_q_1;
  cx _gate_q_2, _gate_q_0;
  x _gate_q_1;
  ccx _gate_q_0, _gate_q_1, _gate_q_3;
  cx _gate_q_2, _gate_q_3;
  cx _gate_q_1, _gate_q_2;
  x _gate_q_2;
}
gate qrbm_count_ones_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3 {
  x _gate_q_2;
  cx _gate_q_1, _gate_q_2;
  cx _gate_q_2, _gate_q_3;
  ccx _gate_q_0, _gate_q_1, _gate_q_3;
  x _gate_q_1;
  cx _gate_q_2, _gate_q_0;
  cx _gate_q_0, _gate_q_1;
}
gate qrbm_count_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5 {
  qrbm_count_ones_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_5;
  cx _gate_q_2, _gate_q_3;
  cx _gate_q_5, _gate_q_4;
  qrbm_count_ones_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_5;
}
gate qrbm_count_b _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  qrbm_sample_2 _gate_q_0, _gate_q_1, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7;
  qrbm_count_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_7;
  qrbm_sample_2 _gate_q_0, _gate_q_1, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7;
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
gate qrbm_divide _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17 {
  qrbm_add_dg _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_14;
  cx _gate_q_14, _gate_q_12;
  cx _gate_q_12, _gate_q_14;
  qrbm_add_or_subtract _gate_q_12, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_13;
  cx _gate_q_13, _gate_q_11;
  cx _gate_q_11, _gate_q_13;
  qrbm_add_or_subtract _gate_q_11, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_1;
  cx _gate_q_1, _gate_q_10;
  cx _gate_q_10, _gate_q_1;
  qrbm_add_or_subtract _gate_q_10, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_0;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_9, _gate_q_0;
  qrbm_add_or_subtract _gate_q_9, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_14;
  cx _gate_q_14, _gate_q_8;
  cx _gate_q_8, _gate_q_14;
  qrbm_add_or_subtract _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_13;
  cx _gate_q_13, _gate_q_7;
  cx _gate_q_7, _gate_q_13;
  qrbm_add_or_subtract _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_1;
  cx _gate_q_1, _gate_q_6;
  cx _gate_q_6, _gate_q_1;
  qrbm_add_or_subtract _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_0;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_5, _gate_q_0;
  cx _gate_q_5, _gate_q_0;
  x _gate_q_0;
  qrbm_add_or_subtract_dg _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_6, _gate_q_1;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_7, _gate_q_13;
  x _gate_q_13;
  qrbm_add_or_subtract_dg _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_8, _gate_q_14;
  x _gate_q_14;
  qrbm_add_or_subtract_dg _gate_q_9, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_9, _gate_q_0;
  x _gate_q_0;
  qrbm_add_or_subtract_dg _gate_q_10, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_10, _gate_q_1;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_11, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_11, _gate_q_13;
  x _gate_q_13;
  qrbm_add_or_subtract_dg _gate_q_12, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_12, _gate_q_14;
  x _gate_q_14;
  qrbm_add _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
}
gate qrbm_count_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5 {
  qrbm_count_ones_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_5;
  cx _gate_q_5, _gate_q_4;
  cx _gate_q_2, _gate_q_3;
  qrbm_count_ones_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_5;
}
gate qrbm_count_b_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  qrbm_sample_2 _gate_q_0, _gate_q_1, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7;
  qrbm_count_dg _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_7;
  qrbm_sample_2 _gate_q_0, _gate_q_1, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7;
}
gate qrbm_count_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  qrbm_count_ones _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_10, _gate_q_7;
  cx _gate_q_9, _gate_q_6;
  cx _gate_q_4, _gate_q_5;
  qrbm_count_ones_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_count_a_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12 {
  qrbm_sample _gate_q_0, _gate_q_1, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
  qrbm_count_dg_2 _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_10, _gate_q_11, _gate_q_12;
  qrbm_sample _gate_q_0, _gate_q_1, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_influence _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22 {
  qrbm_count_a _gate_q_0, _gate_q_1, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22;
  qrbm_count_b _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  qrbm_divide _gate_q_13, _gate_q_14, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
  qrbm_count_b_dg _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  qrbm_count_a_dg _gate_q_0, _gate_q_1, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22;
  x _gate_q_8;
  cx _gate_q_8, _gate_q_9;
}
gate qrbm_compare _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17 {
  x _gate_q_1;
  ccx _gate_q_2, _gate_q_1, _gate_q_10;
  x _gate_q_1;
  x _gate_q_3;
  x _gate_q_10;
  ccx _gate_q_3, _gate_q_10, _gate_q_11;
  x _gate_q_3;
  x _gate_q_10;
  x _gate_q_11;
  ccx _gate_q_4, _gate_q_11, _gate_q_12;
  x _gate_q_11;
  x _gate_q_5;
  x _gate_q_12;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  x _gate_q_5;
  x _gate_q_12;
  x _gate_q_13;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  x _gate_q_13;
  x _gate_q_7;
  x _gate_q_14;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  x _gate_q_7;
  x _gate_q_14;
  x _gate_q_8;
  ccx _gate_q_8, _gate_q_15, _gate_q_16;
  x _gate_q_8;
  x _gate_q_9;
  x _gate_q_16;
  ccx _gate_q_9, _gate_q_16, _gate_q_17;
  x _gate_q_9;
  x _gate_q_16;
}
gate qrbm_eligible _gate_q_0, _gate_q_1, _gate_q_2 {
  x _gate_q_0;
  x _gate_q_1;
  ccx _gate_q_0, _gate_q_1, _gate_q_2;
  x _gate_q_0;
  x _gate_q_1;
  x _gate_q_1;
  ccx _gate_q_0, _gate_q_1, _gate_q_2;
  x _gate_q_1;
}
gate qrbm_eligible_dg _gate_q_0, _gate_q_1, _gate_q_2 {
  x _gate_q_1;
  ccx _gate_q_0, _gate_q_1, _gate_q_2;
  x _gate_q_1;
  x _gate_q_1;
  x _gate_q_0;
  ccx _gate_q_0, _gate_q_1, _gate_q_2;
  x _gate_q_1;
  x _gate_q_0;
}
gate qrbm_compare_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17 {
  x _gate_q_16;
  x _gate_q_9;
  ccx _gate_q_9, _gate_q_16, _gate_q_17;
  x _gate_q_16;
  x _gate_q_9;
  x _gate_q_8;
  ccx _gate_q_8, _gate_q_15, _gate_q_16;
  x _gate_q_8;
  x _gate_q_14;
  x _gate_q_7;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  x _gate_q_14;
  x _gate_q_7;
  x _gate_q_13;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  x _gate_q_13;
  x _gate_q_12;
  x _gate_q_5;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  x _gate_q_12;
  x _gate_q_5;
  x _gate_q_11;
  ccx _gate_q_4, _gate_q_11, _gate_q_12;
  x _gate_q_11;
  x _gate_q_10;
  x _gate_q_3;
  ccx _gate_q_3, _gate_q_10, _gate_q_11;
  x _gate_q_10;
  x _gate_q_3;
  x _gate_q_1;
  ccx _gate_q_2, _gate_q_1, _gate_q_10;
  x _gate_q_1;
}
gate qrbm_divide_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17 {
  qrbm_add_dg _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_14;
  cx _gate_q_12, _gate_q_14;
  qrbm_add_or_subtract _gate_q_12, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_13;
  cx _gate_q_11, _gate_q_13;
  qrbm_add_or_subtract _gate_q_11, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_1;
  cx _gate_q_10, _gate_q_1;
  qrbm_add_or_subtract _gate_q_10, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_0;
  cx _gate_q_9, _gate_q_0;
  qrbm_add_or_subtract _gate_q_9, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_14;
  cx _gate_q_8, _gate_q_14;
  qrbm_add_or_subtract _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_13;
  cx _gate_q_7, _gate_q_13;
  qrbm_add_or_subtract _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_1;
  cx _gate_q_6, _gate_q_1;
  qrbm_add_or_subtract _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_0;
  cx _gate_q_5, _gate_q_0;
  cx _gate_q_5, _gate_q_0;
  cx _gate_q_0, _gate_q_5;
  x _gate_q_0;
  qrbm_add_or_subtract_dg _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_6, _gate_q_1;
  cx _gate_q_1, _gate_q_6;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_7, _gate_q_13;
  cx _gate_q_13, _gate_q_7;
  x _gate_q_13;
  qrbm_add_or_subtract_dg _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_8, _gate_q_14;
  cx _gate_q_14, _gate_q_8;
  x _gate_q_14;
  qrbm_add_or_subtract_dg _gate_q_9, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_9, _gate_q_0;
  cx _gate_q_0, _gate_q_9;
  x _gate_q_0;
  qrbm_add_or_subtract_dg _gate_q_10, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_10, _gate_q_1;
  cx _gate_q_1, _gate_q_10;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_11, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_11, _gate_q_13;
  cx _gate_q_13, _gate_q_11;
  x _gate_q_13;
  qrbm_add_or_subtract_dg _gate_q_12, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_14, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_12, _gate_q_14;
  cx _gate_q_14, _gate_q_12;
  x _gate_q_14;
  qrbm_add _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17;
}
gate qrbm_influence_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22 {
  cx _gate_q_8, _gate_q_9;
  x _gate_q_8;
  qrbm_count_a _gate_q_0, _gate_q_1, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22;
  qrbm_count_b _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  qrbm_divide_dg _gate_q_13, _gate_q_14, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
  qrbm_count_b_dg _gate_q_0, _gate_q_1, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  qrbm_count_a_dg _gate_q_0, _gate_q_1, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22;
}
qubit[2] index;
qubit[21] work;
qrbm_influence index[0], index[1], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15], work[16], work[17], work[18], work[19], work[20];
qrbm_compare index[0], index[1], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15];
qrbm_eligible index[0], index[1], work[16];
x work[16];
cz work[15], work[16];
x work[16];
qrbm_eligible_dg index[0], index[1], work[16];
qrbm_compare_dg index[0], index[1], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15];
qrbm_influence_dg index[0], index[1], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15], work[16], work[17], work[18], work[19], work[20];
