OPENQASM 3.0;
// {"kind": "covariance", "nodes": 4, "samples": 7, "word": 7, "node": "A", "given": ["B"], "method": "covariance", "score": "covariance", "best": null, "iterations": null, "fraction_bits": 6, "construction": "paper", "uncompute": "unitary", "backend": null, "sample_queries": 28}
include "stdgates.inc";
gate qrbm_sample _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9 {
  x _gate_q_6;
  x _gate_q_7;
  x _gate_q_8;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_1, _gate_q_2;
  cx _gate_q_1, _gate_q_4;
  cx _gate_q_1, _gate_q_7;
  ccx _gate_q_1, _gate_q_0, _gate_q_9;
  cx _gate_q_9, _gate_q_2;
  cx _gate_q_9, _gate_q_3;
  cx _gate_q_9, _gate_q_7;
  ccx _gate_q_1, _gate_q_0, _gate_q_9;
}
gate qrbm_count_ones _gate_q_0, _gate_q_1, _gate_q_2 {
  ccx _gate_q_0, _gate_q_1, _gate_q_2;
  cx _gate_q_0, _gate_q_1;
}
gate qrbm_add _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4 {
  ccx _gate_q_0, _gate_q_2, _gate_q_4;
  cx _gate_q_1, _gate_q_3;
  cx _gate_q_4, _gate_q_3;
  ccx _gate_q_0, _gate_q_2, _gate_q_4;
  cx _gate_q_0, _gate_q_2;
}
gate qrbm_count_ones_dg _gate_q_0, _gate_q_1, _gate_q_2 {
  cx _gate_q_0, _gate_q_1;
  ccx _gate_q_0, _gate_q_1, _gate_q_2;
}
gate qrbm_count _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5 {
  qrbm_count_ones _gate_q_0, _gate_q_1, _gate_q_4;
  qrbm_add _gate_q_1, _gate_q_4, _gate_q_2, _gate_q_3, _gate_q_5;
  qrbm_count_ones_dg _gate_q_0, _gate_q_1, _gate_q_4;
}
gate qrbm_count_ones_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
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
gate qrbm_add_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  ccx _gate_q_0, _gate_q_3, _gate_q_6;
  cx _gate_q_1, _gate_q_4;
  cx _gate_q_1, _gate_q_6;
  ccx _gate_q_4, _gate_q_6, _gate_q_7;
  cx _gate_q_1, _gate_q_7;
  cx _gate_q_2, _gate_q_5;
  cx _gate_q_7, _gate_q_5;
  cx _gate_q_1, _gate_q_7;
  ccx _gate_q_4, _gate_q_6, _gate_q_7;
  cx _gate_q_1, _gate_q_6;
  cx _gate_q_6, _gate_q_4;
  ccx _gate_q_0, _gate_q_3, _gate_q_6;
  cx _gate_q_0, _gate_q_3;
}
gate qrbm_count_ones_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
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
gate qrbm_count_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12 {
  qrbm_count_ones_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
  qrbm_add_2 _gate_q_4, _gate_q_9, _gate_q_10, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_11, _gate_q_12;
  qrbm_count_ones_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_count_ones_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  cx _gate_q_0, _gate_q_2;
  cx _gate_q_4, _gate_q_0;
  x _gate_q_2;
  ccx _gate_q_0, _gate_q_2, _gate_q_7;
  cx _gate_q_4, _gate_q_7;
  cx _gate_q_2, _gate_q_4;
  x _gate_q_4;
  cx _gate_q_1, _gate_q_3;
  cx _gate_q_5, _gate_q_1;
  x _gate_q_3;
  ccx _gate_q_1, _gate_q_3, _gate_q_8;
  cx _gate_q_5, _gate_q_8;
  cx _gate_q_3, _gate_q_5;
  x _gate_q_5;
  cx _gate_q_4, _gate_q_5;
  cx _gate_q_6, _gate_q_4;
  x _gate_q_5;
  ccx _gate_q_4, _gate_q_5, _gate_q_9;
  cx _gate_q_6, _gate_q_9;
  cx _gate_q_5, _gate_q_6;
  x _gate_q_6;
  cx _gate_q_7, _gate_q_8;
  cx _gate_q_9, _gate_q_7;
  x _gate_q_8;
  ccx _gate_q_7, _gate_q_8, _gate_q_10;
  cx _gate_q_9, _gate_q_10;
  cx _gate_q_8, _gate_q_9;
  x _gate_q_9;
}
gate qrbm_add_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  cx _gate_q_0, _gate_q_3;
  ccx _gate_q_0, _gate_q_3, _gate_q_6;
  cx _gate_q_6, _gate_q_4;
  cx _gate_q_1, _gate_q_6;
  ccx _gate_q_4, _gate_q_6, _gate_q_7;
  cx _gate_q_1, _gate_q_7;
  cx _gate_q_7, _gate_q_5;
  cx _gate_q_2, _gate_q_5;
  cx _gate_q_1, _gate_q_7;
  ccx _gate_q_4, _gate_q_6, _gate_q_7;
  cx _gate_q_1, _gate_q_6;
  cx _gate_q_1, _gate_q_4;
  ccx _gate_q_0, _gate_q_3, _gate_q_6;
}
gate qrbm_count_ones_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  x _gate_q_9;
  cx _gate_q_8, _gate_q_9;
  cx _gate_q_9, _gate_q_10;
  ccx _gate_q_7, _gate_q_8, _gate_q_10;
  x _gate_q_8;
  cx _gate_q_9, _gate_q_7;
  cx _gate_q_7, _gate_q_8;
  x _gate_q_6;
  cx _gate_q_5, _gate_q_6;
  cx _gate_q_6, _gate_q_9;
  ccx _gate_q_4, _gate_q_5, _gate_q_9;
  x _gate_q_5;
  cx _gate_q_6, _gate_q_4;
  cx _gate_q_4, _gate_q_5;
  x _gate_q_5;
  cx _gate_q_3, _gate_q_5;
  cx _gate_q_5, _gate_q_8;
  ccx _gate_q_1, _gate_q_3, _gate_q_8;
  x _gate_q_3;
  cx _gate_q_5, _gate_q_1;
  cx _gate_q_1, _gate_q_3;
  x _gate_q_4;
  cx _gate_q_2, _gate_q_4;
  cx _gate_q_4, _gate_q_7;
  ccx _gate_q_0, _gate_q_2, _gate_q_7;
  x _gate_q_2;
  cx _gate_q_4, _gate_q_0;
  cx _gate_q_0, _gate_q_2;
}
gate qrbm_count_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15 {
  qrbm_count_ones_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
  qrbm_add_dg _gate_q_6, _gate_q_12, _gate_q_13, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_14, _gate_q_15;
  qrbm_count_ones_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
}
gate qrbm_count_strata _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37 {
  qrbm_count _gate_q_7, _gate_q_8, _gate_q_19, _gate_q_20, _gate_q_32, _gate_q_33;
  qrbm_count_2 _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36;
  qrbm_count _gate_q_0, _gate_q_1, _gate_q_26, _gate_q_27, _gate_q_32, _gate_q_33;
  qrbm_count_2 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36;
  cx _gate_q_7, _gate_q_0;
  cx _gate_q_8, _gate_q_1;
  cx _gate_q_9, _gate_q_2;
  cx _gate_q_10, _gate_q_3;
  cx _gate_q_11, _gate_q_4;
  cx _gate_q_12, _gate_q_5;
  cx _gate_q_13, _gate_q_6;
  qrbm_count_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37;
  cx _gate_q_13, _gate_q_6;
  cx _gate_q_12, _gate_q_5;
  cx _gate_q_11, _gate_q_4;
  cx _gate_q_10, _gate_q_3;
  cx _gate_q_9, _gate_q_2;
  cx _gate_q_8, _gate_q_1;
  cx _gate_q_7, _gate_q_0;
}
gate qrbm_magnitude _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3 {
  cx _gate_q_2, _gate_q_0;
  cx _gate_q_2, _gate_q_1;
  ccx _gate_q_2, _gate_q_0, _gate_q_3;
  cx _gate_q_3, _gate_q_1;
  ccx _gate_q_2, _gate_q_0, _gate_q_3;
  cx _gate_q_2, _gate_q_0;
}
gate qrbm_add_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6 {
  cx _gate_q_0, _gate_q_2;
  ccx _gate_q_0, _gate_q_2, _gate_q_5;
  cx _gate_q_5, _gate_q_3;
  cx _gate_q_1, _gate_q_5;
  ccx _gate_q_3, _gate_q_5, _gate_q_6;
  cx _gate_q_1, _gate_q_6;
  cx _gate_q_6, _gate_q_4;
  cx _gate_q_1, _gate_q_6;
  ccx _gate_q_3, _gate_q_5, _gate_q_6;
  cx _gate_q_1, _gate_q_5;
  cx _gate_q_1, _gate_q_3;
  ccx _gate_q_0, _gate_q_2, _gate_q_5;
}
gate qrbm_add_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6 {
  ccx _gate_q_0, _gate_q_2, _gate_q_5;
  cx _gate_q_1, _gate_q_3;
  cx _gate_q_1, _gate_q_5;
  ccx _gate_q_3, _gate_q_5, _gate_q_6;
  cx _gate_q_1, _gate_q_6;
  cx _gate_q_6, _gate_q_4;
  cx _gate_q_1, _gate_q_6;
  ccx _gate_q_3, _gate_q_5, _gate_q_6;
  cx _gate_q_1, _gate_q_5;
  cx _gate_q_5, _gate_q_3;
  ccx _gate_q_0, _gate_q_2, _gate_q_5;
  cx _gate_q_0, _gate_q_2;
}
gate qrbm_add_or_subtract _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  cx _gate_q_0, _gate_q_3;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_5;
  qrbm_add_3 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7;
  cx _gate_q_0, _gate_q_3;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_5;
}
gate qrbm_add_or_subtract_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7 {
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_3;
  qrbm_add_dg_2 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_3;
}
gate qrbm_divide _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  qrbm_add_dg_2 _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
  x _gate_q_8;
  cx _gate_q_8, _gate_q_7;
  cx _gate_q_7, _gate_q_8;
  qrbm_add_or_subtract _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_8, _gate_q_0, _gate_q_1, _gate_q_9, _gate_q_10;
  x _gate_q_1;
  cx _gate_q_1, _gate_q_6;
  cx _gate_q_6, _gate_q_1;
  qrbm_add_or_subtract _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_1, _gate_q_8, _gate_q_0, _gate_q_9, _gate_q_10;
  x _gate_q_0;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_5, _gate_q_0;
  qrbm_add_or_subtract _gate_q_5, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
  x _gate_q_8;
  cx _gate_q_8, _gate_q_4;
  cx _gate_q_4, _gate_q_8;
  cx _gate_q_4, _gate_q_8;
  x _gate_q_8;
  qrbm_add_or_subtract_dg _gate_q_5, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_5, _gate_q_0;
  x _gate_q_0;
  qrbm_add_or_subtract_dg _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_1, _gate_q_8, _gate_q_0, _gate_q_9, _gate_q_10;
  cx _gate_q_6, _gate_q_1;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_8, _gate_q_0, _gate_q_1, _gate_q_9, _gate_q_10;
  cx _gate_q_7, _gate_q_8;
  x _gate_q_8;
  qrbm_add_3 _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_add_4 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12 {
  ccx _gate_q_0, _gate_q_4, _gate_q_9;
  cx _gate_q_1, _gate_q_5;
  cx _gate_q_1, _gate_q_9;
  ccx _gate_q_5, _gate_q_9, _gate_q_10;
  cx _gate_q_1, _gate_q_10;
  cx _gate_q_2, _gate_q_6;
  cx _gate_q_2, _gate_q_10;
  ccx _gate_q_6, _gate_q_10, _gate_q_11;
  cx _gate_q_2, _gate_q_11;
  cx _gate_q_3, _gate_q_7;
  cx _gate_q_3, _gate_q_11;
  ccx _gate_q_7, _gate_q_11, _gate_q_12;
  cx _gate_q_3, _gate_q_12;
  cx _gate_q_12, _gate_q_8;
  cx _gate_q_3, _gate_q_12;
  ccx _gate_q_7, _gate_q_11, _gate_q_12;
  cx _gate_q_3, _gate_q_11;
  cx _gate_q_11, _gate_q_7;
  cx _gate_q_2, _gate_q_11;
  ccx _gate_q_6, _gate_q_10, _gate_q_11;
  cx _gate_q_2, _gate_q_10;
  cx _gate_q_10, _gate_q_6;
  cx _gate_q_1, _gate_q_10;
  ccx _gate_q_5, _gate_q_9, _gate_q_10;
  cx _gate_q_1, _gate_q_9;
  cx _gate_q_9, _gate_q_5;
  ccx _gate_q_0, _gate_q_4, _gate_q_9;
  cx _gate_q_0, _gate_q_4;
}
gate qrbm_add_or_subtract_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13 {
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_9;
  qrbm_add_4 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_9;
}
gate qrbm_add_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16 {
  cx _gate_q_0, _gate_q_4;
  ccx _gate_q_0, _gate_q_4, _gate_q_11;
  cx _gate_q_11, _gate_q_5;
  cx _gate_q_1, _gate_q_11;
  ccx _gate_q_5, _gate_q_11, _gate_q_12;
  cx _gate_q_1, _gate_q_12;
  cx _gate_q_12, _gate_q_6;
  cx _gate_q_2, _gate_q_12;
  ccx _gate_q_6, _gate_q_12, _gate_q_13;
  cx _gate_q_2, _gate_q_13;
  cx _gate_q_13, _gate_q_7;
  cx _gate_q_3, _gate_q_13;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_3, _gate_q_14;
  cx _gate_q_14, _gate_q_8;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_15, _gate_q_9;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_16, _gate_q_10;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_3, _gate_q_14;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_3, _gate_q_13;
  cx _gate_q_3, _gate_q_7;
  cx _gate_q_2, _gate_q_13;
  ccx _gate_q_6, _gate_q_12, _gate_q_13;
  cx _gate_q_2, _gate_q_12;
  cx _gate_q_2, _gate_q_6;
  cx _gate_q_1, _gate_q_12;
  ccx _gate_q_5, _gate_q_11, _gate_q_12;
  cx _gate_q_1, _gate_q_11;
  cx _gate_q_1, _gate_q_5;
  ccx _gate_q_0, _gate_q_4, _gate_q_11;
}
gate qrbm_multiply _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18 {
  x _gate_q_0;
  x _gate_q_1;
  qrbm_add_or_subtract_2 _gate_q_0, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_12, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_0, _gate_q_9;
  qrbm_add_or_subtract_2 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_1, _gate_q_10;
  qrbm_add_dg_2 _gate_q_0, _gate_q_1, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_13, _gate_q_14;
  x _gate_q_0;
  x _gate_q_1;
  qrbm_add_4 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  qrbm_add_dg_3 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_12, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
}
gate qrbm_add_5 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18 {
  ccx _gate_q_0, _gate_q_6, _gate_q_13;
  cx _gate_q_1, _gate_q_7;
  cx _gate_q_1, _gate_q_13;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_1, _gate_q_14;
  cx _gate_q_2, _gate_q_8;
  cx _gate_q_2, _gate_q_14;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_2, _gate_q_15;
  cx _gate_q_3, _gate_q_9;
  cx _gate_q_3, _gate_q_15;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_3, _gate_q_16;
  cx _gate_q_4, _gate_q_10;
  cx _gate_q_4, _gate_q_16;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_4, _gate_q_17;
  cx _gate_q_5, _gate_q_11;
  cx _gate_q_5, _gate_q_17;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_5, _gate_q_18;
  cx _gate_q_18, _gate_q_12;
  cx _gate_q_5, _gate_q_18;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_5, _gate_q_17;
  cx _gate_q_17, _gate_q_11;
  cx _gate_q_4, _gate_q_17;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_4, _gate_q_16;
  cx _gate_q_16, _gate_q_10;
  cx _gate_q_3, _gate_q_16;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_3, _gate_q_15;
  cx _gate_q_15, _gate_q_9;
  cx _gate_q_2, _gate_q_15;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_2, _gate_q_14;
  cx _gate_q_14, _gate_q_8;
  cx _gate_q_1, _gate_q_14;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_1, _gate_q_13;
  cx _gate_q_13, _gate_q_7;
  ccx _gate_q_0, _gate_q_6, _gate_q_13;
  cx _gate_q_0, _gate_q_6;
}
gate qrbm_add_or_subtract_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19 {
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_13;
  qrbm_add_5 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_13;
}
gate qrbm_add_6 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16 {
  ccx _gate_q_0, _gate_q_4, _gate_q_11;
  cx _gate_q_1, _gate_q_5;
  cx _gate_q_1, _gate_q_11;
  ccx _gate_q_5, _gate_q_11, _gate_q_12;
  cx _gate_q_1, _gate_q_12;
  cx _gate_q_2, _gate_q_6;
  cx _gate_q_2, _gate_q_12;
  ccx _gate_q_6, _gate_q_12, _gate_q_13;
  cx _gate_q_2, _gate_q_13;
  cx _gate_q_3, _gate_q_7;
  cx _gate_q_3, _gate_q_13;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_3, _gate_q_14;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_16, _gate_q_10;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_15, _gate_q_9;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_14, _gate_q_8;
  cx _gate_q_3, _gate_q_14;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_3, _gate_q_13;
  cx _gate_q_13, _gate_q_7;
  cx _gate_q_2, _gate_q_13;
  ccx _gate_q_6, _gate_q_12, _gate_q_13;
  cx _gate_q_2, _gate_q_12;
  cx _gate_q_12, _gate_q_6;
  cx _gate_q_1, _gate_q_12;
  ccx _gate_q_5, _gate_q_11, _gate_q_12;
  cx _gate_q_1, _gate_q_11;
  cx _gate_q_11, _gate_q_5;
  ccx _gate_q_0, _gate_q_4, _gate_q_11;
  cx _gate_q_0, _gate_q_4;
}
gate qrbm_add_dg_4 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12 {
  cx _gate_q_0, _gate_q_4;
  ccx _gate_q_0, _gate_q_4, _gate_q_9;
  cx _gate_q_9, _gate_q_5;
  cx _gate_q_1, _gate_q_9;
  ccx _gate_q_5, _gate_q_9, _gate_q_10;
  cx _gate_q_1, _gate_q_10;
  cx _gate_q_10, _gate_q_6;
  cx _gate_q_2, _gate_q_10;
  ccx _gate_q_6, _gate_q_10, _gate_q_11;
  cx _gate_q_2, _gate_q_11;
  cx _gate_q_11, _gate_q_7;
  cx _gate_q_3, _gate_q_11;
  ccx _gate_q_7, _gate_q_11, _gate_q_12;
  cx _gate_q_3, _gate_q_12;
  cx _gate_q_12, _gate_q_8;
  cx _gate_q_3, _gate_q_12;
  ccx _gate_q_7, _gate_q_11, _gate_q_12;
  cx _gate_q_3, _gate_q_11;
  cx _gate_q_3, _gate_q_7;
  cx _gate_q_2, _gate_q_11;
  ccx _gate_q_6, _gate_q_10, _gate_q_11;
  cx _gate_q_2, _gate_q_10;
  cx _gate_q_2, _gate_q_6;
  cx _gate_q_1, _gate_q_10;
  ccx _gate_q_5, _gate_q_9, _gate_q_10;
  cx _gate_q_1, _gate_q_9;
  cx _gate_q_1, _gate_q_5;
  ccx _gate_q_0, _gate_q_4, _gate_q_9;
}
gate qrbm_add_or_subtract_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13 {
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_5;
  qrbm_add_dg_4 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_5;
}
gate qrbm_multiply_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18 {
  qrbm_add_6 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_12, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  qrbm_add_dg_4 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_1;
  x _gate_q_0;
  qrbm_add_3 _gate_q_0, _gate_q_1, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_13, _gate_q_14;
  cx _gate_q_1, _gate_q_10;
  qrbm_add_or_subtract_dg_2 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  cx _gate_q_0, _gate_q_9;
  qrbm_add_or_subtract_dg_2 _gate_q_0, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_12, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16;
  x _gate_q_1;
  x _gate_q_0;
}
gate qrbm_divide_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  qrbm_add_dg_2 _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
  x _gate_q_8;
  cx _gate_q_7, _gate_q_8;
  qrbm_add_or_subtract _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_8, _gate_q_0, _gate_q_1, _gate_q_9, _gate_q_10;
  x _gate_q_1;
  cx _gate_q_6, _gate_q_1;
  qrbm_add_or_subtract _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_1, _gate_q_8, _gate_q_0, _gate_q_9, _gate_q_10;
  x _gate_q_0;
  cx _gate_q_5, _gate_q_0;
  qrbm_add_or_subtract _gate_q_5, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
  x _gate_q_8;
  cx _gate_q_4, _gate_q_8;
  cx _gate_q_4, _gate_q_8;
  cx _gate_q_8, _gate_q_4;
  x _gate_q_8;
  qrbm_add_or_subtract_dg _gate_q_5, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_5, _gate_q_0;
  cx _gate_q_0, _gate_q_5;
  x _gate_q_0;
  qrbm_add_or_subtract_dg _gate_q_6, _gate_q_2, _gate_q_3, _gate_q_1, _gate_q_8, _gate_q_0, _gate_q_9, _gate_q_10;
  cx _gate_q_6, _gate_q_1;
  cx _gate_q_1, _gate_q_6;
  x _gate_q_1;
  qrbm_add_or_subtract_dg _gate_q_7, _gate_q_2, _gate_q_3, _gate_q_8, _gate_q_0, _gate_q_1, _gate_q_9, _gate_q_10;
  cx _gate_q_7, _gate_q_8;
  cx _gate_q_8, _gate_q_7;
  x _gate_q_8;
  qrbm_add_3 _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_magnitude_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3 {
  cx _gate_q_2, _gate_q_0;
  ccx _gate_q_2, _gate_q_0, _gate_q_3;
  cx _gate_q_3, _gate_q_1;
  ccx _gate_q_2, _gate_q_0, _gate_q_3;
  cx _gate_q_2, _gate_q_1;
  cx _gate_q_2, _gate_q_0;
}
gate qrbm_stratum_term _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29 {
  qrbm_magnitude _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13;
  qrbm_magnitude _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13;
  cx _gate_q_2, _gate_q_5;
  x _gate_q_5;
  x _gate_q_18;
  qrbm_divide _gate_q_0, _gate_q_1, _gate_q_17, _gate_q_18, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_19, _gate_q_20, _gate_q_21;
  x _gate_q_18;
  qrbm_multiply _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29;
  qrbm_add_or_subtract_3 _gate_q_5, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28;
  qrbm_multiply_dg _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29;
  x _gate_q_18;
  qrbm_divide_dg _gate_q_0, _gate_q_1, _gate_q_17, _gate_q_18, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_19, _gate_q_20, _gate_q_21;
  x _gate_q_18;
  x _gate_q_5;
  cx _gate_q_2, _gate_q_5;
  qrbm_magnitude_dg _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13;
  qrbm_magnitude_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13;
}
gate qrbm_magnitude_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5 {
  cx _gate_q_3, _gate_q_0;
  cx _gate_q_3, _gate_q_1;
  cx _gate_q_3, _gate_q_2;
  ccx _gate_q_3, _gate_q_0, _gate_q_4;
  ccx _gate_q_1, _gate_q_4, _gate_q_5;
  cx _gate_q_5, _gate_q_2;
  ccx _gate_q_1, _gate_q_4, _gate_q_5;
  cx _gate_q_4, _gate_q_1;
  ccx _gate_q_3, _gate_q_0, _gate_q_4;
  cx _gate_q_3, _gate_q_0;
}
gate qrbm_add_dg_5 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9 {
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
gate qrbm_add_7 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9 {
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
gate qrbm_add_or_subtract_4 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_7;
  qrbm_add_7 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_0, _gate_q_4;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_7;
}
gate qrbm_add_or_subtract_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10 {
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_4;
  qrbm_add_dg_5 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10;
  cx _gate_q_0, _gate_q_7;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_0, _gate_q_5;
  cx _gate_q_0, _gate_q_4;
}
gate qrbm_divide_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13 {
  qrbm_add_dg_5 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_10;
  cx _gate_q_10, _gate_q_9;
  cx _gate_q_9, _gate_q_10;
  qrbm_add_or_subtract_4 _gate_q_9, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_2;
  cx _gate_q_2, _gate_q_8;
  cx _gate_q_8, _gate_q_2;
  qrbm_add_or_subtract_4 _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_1;
  cx _gate_q_1, _gate_q_7;
  cx _gate_q_7, _gate_q_1;
  qrbm_add_or_subtract_4 _gate_q_7, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_0;
  cx _gate_q_0, _gate_q_6;
  cx _gate_q_6, _gate_q_0;
  cx _gate_q_6, _gate_q_0;
  x _gate_q_0;
  qrbm_add_or_subtract_dg_3 _gate_q_7, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_7, _gate_q_1;
  x _gate_q_1;
  qrbm_add_or_subtract_dg_3 _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_8, _gate_q_2;
  x _gate_q_2;
  qrbm_add_or_subtract_dg_3 _gate_q_9, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_9, _gate_q_10;
  x _gate_q_10;
  qrbm_add_7 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
}
gate qrbm_add_dg_6 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18 {
  cx _gate_q_0, _gate_q_4;
  ccx _gate_q_0, _gate_q_4, _gate_q_12;
  cx _gate_q_12, _gate_q_5;
  cx _gate_q_1, _gate_q_12;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  cx _gate_q_1, _gate_q_13;
  cx _gate_q_13, _gate_q_6;
  cx _gate_q_2, _gate_q_13;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  cx _gate_q_2, _gate_q_14;
  cx _gate_q_14, _gate_q_7;
  cx _gate_q_3, _gate_q_14;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  cx _gate_q_3, _gate_q_15;
  cx _gate_q_15, _gate_q_8;
  ccx _gate_q_8, _gate_q_15, _gate_q_16;
  cx _gate_q_16, _gate_q_9;
  ccx _gate_q_9, _gate_q_16, _gate_q_17;
  cx _gate_q_17, _gate_q_10;
  ccx _gate_q_10, _gate_q_17, _gate_q_18;
  cx _gate_q_18, _gate_q_11;
  ccx _gate_q_10, _gate_q_17, _gate_q_18;
  ccx _gate_q_9, _gate_q_16, _gate_q_17;
  ccx _gate_q_8, _gate_q_15, _gate_q_16;
  cx _gate_q_3, _gate_q_15;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  cx _gate_q_3, _gate_q_14;
  cx _gate_q_3, _gate_q_7;
  cx _gate_q_2, _gate_q_14;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  cx _gate_q_2, _gate_q_13;
  cx _gate_q_2, _gate_q_6;
  cx _gate_q_1, _gate_q_13;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  cx _gate_q_1, _gate_q_12;
  cx _gate_q_1, _gate_q_5;
  ccx _gate_q_0, _gate_q_4, _gate_q_12;
}
gate qrbm_multiply_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21 {
  x _gate_q_0;
  x _gate_q_1;
  x _gate_q_2;
  qrbm_add_or_subtract_2 _gate_q_0, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_14, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  cx _gate_q_0, _gate_q_10;
  qrbm_add_or_subtract_2 _gate_q_1, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  cx _gate_q_1, _gate_q_11;
  qrbm_add_or_subtract_2 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  cx _gate_q_2, _gate_q_12;
  qrbm_add_dg_5 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  x _gate_q_0;
  x _gate_q_1;
  x _gate_q_2;
  qrbm_add_4 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  qrbm_add_dg_6 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_14, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21;
}
gate qrbm_add_8 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19 {
  ccx _gate_q_0, _gate_q_7, _gate_q_14;
  cx _gate_q_1, _gate_q_8;
  cx _gate_q_1, _gate_q_14;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_1, _gate_q_15;
  cx _gate_q_2, _gate_q_9;
  cx _gate_q_2, _gate_q_15;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_2, _gate_q_16;
  cx _gate_q_3, _gate_q_10;
  cx _gate_q_3, _gate_q_16;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_3, _gate_q_17;
  cx _gate_q_4, _gate_q_11;
  cx _gate_q_4, _gate_q_17;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_4, _gate_q_18;
  cx _gate_q_5, _gate_q_12;
  cx _gate_q_5, _gate_q_18;
  ccx _gate_q_12, _gate_q_18, _gate_q_19;
  cx _gate_q_5, _gate_q_19;
  cx _gate_q_6, _gate_q_13;
  cx _gate_q_19, _gate_q_13;
  cx _gate_q_5, _gate_q_19;
  ccx _gate_q_12, _gate_q_18, _gate_q_19;
  cx _gate_q_5, _gate_q_18;
  cx _gate_q_18, _gate_q_12;
  cx _gate_q_4, _gate_q_18;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_4, _gate_q_17;
  cx _gate_q_17, _gate_q_11;
  cx _gate_q_3, _gate_q_17;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_3, _gate_q_16;
  cx _gate_q_16, _gate_q_10;
  cx _gate_q_2, _gate_q_16;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_2, _gate_q_15;
  cx _gate_q_15, _gate_q_9;
  cx _gate_q_1, _gate_q_15;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_1, _gate_q_14;
  cx _gate_q_14, _gate_q_8;
  ccx _gate_q_0, _gate_q_7, _gate_q_14;
  cx _gate_q_0, _gate_q_7;
}
gate qrbm_add_or_subtract_5 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20 {
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_13;
  cx _gate_q_0, _gate_q_14;
  qrbm_add_8 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_13;
  cx _gate_q_0, _gate_q_14;
}
gate qrbm_add_9 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18 {
  ccx _gate_q_0, _gate_q_4, _gate_q_12;
  cx _gate_q_1, _gate_q_5;
  cx _gate_q_1, _gate_q_12;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  cx _gate_q_1, _gate_q_13;
  cx _gate_q_2, _gate_q_6;
  cx _gate_q_2, _gate_q_13;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  cx _gate_q_2, _gate_q_14;
  cx _gate_q_3, _gate_q_7;
  cx _gate_q_3, _gate_q_14;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  cx _gate_q_3, _gate_q_15;
  ccx _gate_q_8, _gate_q_15, _gate_q_16;
  ccx _gate_q_9, _gate_q_16, _gate_q_17;
  ccx _gate_q_10, _gate_q_17, _gate_q_18;
  cx _gate_q_18, _gate_q_11;
  ccx _gate_q_10, _gate_q_17, _gate_q_18;
  cx _gate_q_17, _gate_q_10;
  ccx _gate_q_9, _gate_q_16, _gate_q_17;
  cx _gate_q_16, _gate_q_9;
  ccx _gate_q_8, _gate_q_15, _gate_q_16;
  cx _gate_q_15, _gate_q_8;
  cx _gate_q_3, _gate_q_15;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  cx _gate_q_3, _gate_q_14;
  cx _gate_q_14, _gate_q_7;
  cx _gate_q_2, _gate_q_14;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  cx _gate_q_2, _gate_q_13;
  cx _gate_q_13, _gate_q_6;
  cx _gate_q_1, _gate_q_13;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  cx _gate_q_1, _gate_q_12;
  cx _gate_q_12, _gate_q_5;
  ccx _gate_q_0, _gate_q_4, _gate_q_12;
  cx _gate_q_0, _gate_q_4;
}
gate qrbm_multiply_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21 {
  qrbm_add_9 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_14, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21;
  qrbm_add_dg_4 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  x _gate_q_2;
  x _gate_q_1;
  x _gate_q_0;
  qrbm_add_7 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_15, _gate_q_16, _gate_q_17;
  cx _gate_q_2, _gate_q_12;
  qrbm_add_or_subtract_dg_2 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  cx _gate_q_1, _gate_q_11;
  qrbm_add_or_subtract_dg_2 _gate_q_1, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  cx _gate_q_0, _gate_q_10;
  qrbm_add_or_subtract_dg_2 _gate_q_0, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_14, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18;
  x _gate_q_2;
  x _gate_q_1;
  x _gate_q_0;
}
gate qrbm_divide_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13 {
  qrbm_add_dg_5 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_10;
  cx _gate_q_9, _gate_q_10;
  qrbm_add_or_subtract_4 _gate_q_9, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_2;
  cx _gate_q_8, _gate_q_2;
  qrbm_add_or_subtract_4 _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_1;
  cx _gate_q_7, _gate_q_1;
  qrbm_add_or_subtract_4 _gate_q_7, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_11, _gate_q_12, _gate_q_13;
  x _gate_q_0;
  cx _gate_q_6, _gate_q_0;
  cx _gate_q_6, _gate_q_0;
  cx _gate_q_0, _gate_q_6;
  x _gate_q_0;
  qrbm_add_or_subtract_dg_3 _gate_q_7, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_7, _gate_q_1;
  cx _gate_q_1, _gate_q_7;
  x _gate_q_1;
  qrbm_add_or_subtract_dg_3 _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_2, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_8, _gate_q_2;
  cx _gate_q_2, _gate_q_8;
  x _gate_q_2;
  qrbm_add_or_subtract_dg_3 _gate_q_9, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_10, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_11, _gate_q_12, _gate_q_13;
  cx _gate_q_9, _gate_q_10;
  cx _gate_q_10, _gate_q_9;
  x _gate_q_10;
  qrbm_add_7 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
}
gate qrbm_magnitude_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5 {
  cx _gate_q_3, _gate_q_0;
  ccx _gate_q_3, _gate_q_0, _gate_q_4;
  cx _gate_q_4, _gate_q_1;
  ccx _gate_q_1, _gate_q_4, _gate_q_5;
  cx _gate_q_5, _gate_q_2;
  ccx _gate_q_1, _gate_q_4, _gate_q_5;
  ccx _gate_q_3, _gate_q_0, _gate_q_4;
  cx _gate_q_3, _gate_q_2;
  cx _gate_q_3, _gate_q_1;
  cx _gate_q_3, _gate_q_0;
}
gate qrbm_stratum_term_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33 {
  qrbm_magnitude_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_15, _gate_q_16;
  qrbm_magnitude_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_15, _gate_q_16;
  cx _gate_q_3, _gate_q_7;
  x _gate_q_7;
  x _gate_q_19;
  x _gate_q_21;
  qrbm_divide_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25;
  x _gate_q_21;
  x _gate_q_19;
  qrbm_multiply_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33;
  qrbm_add_or_subtract_5 _gate_q_7, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31;
  qrbm_multiply_dg_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33;
  x _gate_q_19;
  x _gate_q_21;
  qrbm_divide_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25;
  x _gate_q_21;
  x _gate_q_19;
  x _gate_q_7;
  cx _gate_q_3, _gate_q_7;
  qrbm_magnitude_dg_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_15, _gate_q_16;
  qrbm_magnitude_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_15, _gate_q_16;
}
gate qrbm_stratum_terms _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37, _gate_q_38, _gate_q_39 {
  qrbm_stratum_term _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37;
  qrbm_stratum_term_2 _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37, _gate_q_38, _gate_q_39;
}
gate qrbm_magnitude_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11 {
  cx _gate_q_6, _gate_q_0;
  cx _gate_q_6, _gate_q_1;
  cx _gate_q_6, _gate_q_2;
  cx _gate_q_6, _gate_q_3;
  cx _gate_q_6, _gate_q_4;
  cx _gate_q_6, _gate_q_5;
  ccx _gate_q_6, _gate_q_0, _gate_q_7;
  ccx _gate_q_1, _gate_q_7, _gate_q_8;
  ccx _gate_q_2, _gate_q_8, _gate_q_9;
  ccx _gate_q_3, _gate_q_9, _gate_q_10;
  ccx _gate_q_4, _gate_q_10, _gate_q_11;
  cx _gate_q_11, _gate_q_5;
  ccx _gate_q_4, _gate_q_10, _gate_q_11;
  cx _gate_q_10, _gate_q_4;
  ccx _gate_q_3, _gate_q_9, _gate_q_10;
  cx _gate_q_9, _gate_q_3;
  ccx _gate_q_2, _gate_q_8, _gate_q_9;
  cx _gate_q_8, _gate_q_2;
  ccx _gate_q_1, _gate_q_7, _gate_q_8;
  cx _gate_q_7, _gate_q_1;
  ccx _gate_q_6, _gate_q_0, _gate_q_7;
  cx _gate_q_6, _gate_q_0;
}
gate qrbm_divide_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19 {
  qrbm_add_dg_5 _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_16;
  cx _gate_q_16, _gate_q_15;
  cx _gate_q_15, _gate_q_16;
  qrbm_add_or_subtract_4 _gate_q_15, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_5;
  cx _gate_q_5, _gate_q_14;
  cx _gate_q_14, _gate_q_5;
  qrbm_add_or_subtract_4 _gate_q_14, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_4;
  cx _gate_q_4, _gate_q_13;
  cx _gate_q_13, _gate_q_4;
  qrbm_add_or_subtract_4 _gate_q_13, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_3;
  cx _gate_q_3, _gate_q_12;
  cx _gate_q_12, _gate_q_3;
  qrbm_add_or_subtract_4 _gate_q_12, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_2;
  cx _gate_q_2, _gate_q_11;
  cx _gate_q_11, _gate_q_2;
  qrbm_add_or_subtract_4 _gate_q_11, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_1;
  cx _gate_q_1, _gate_q_10;
  cx _gate_q_10, _gate_q_1;
  qrbm_add_or_subtract_4 _gate_q_10, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_0;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_9, _gate_q_0;
  cx _gate_q_9, _gate_q_0;
  x _gate_q_0;
  qrbm_add_or_subtract_dg_3 _gate_q_10, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_10, _gate_q_1;
  x _gate_q_1;
  qrbm_add_or_subtract_dg_3 _gate_q_11, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_11, _gate_q_2;
  x _gate_q_2;
  qrbm_add_or_subtract_dg_3 _gate_q_12, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_3, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_12, _gate_q_3;
  x _gate_q_3;
  qrbm_add_or_subtract_dg_3 _gate_q_13, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_13, _gate_q_4;
  x _gate_q_4;
  qrbm_add_or_subtract_dg_3 _gate_q_14, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_14, _gate_q_5;
  x _gate_q_5;
  qrbm_add_or_subtract_dg_3 _gate_q_15, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_15, _gate_q_16;
  x _gate_q_16;
  qrbm_add_7 _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
}
gate qrbm_add_10 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15 {
  ccx _gate_q_0, _gate_q_1, _gate_q_9;
  ccx _gate_q_2, _gate_q_9, _gate_q_10;
  ccx _gate_q_3, _gate_q_10, _gate_q_11;
  ccx _gate_q_4, _gate_q_11, _gate_q_12;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  cx _gate_q_15, _gate_q_8;
  ccx _gate_q_7, _gate_q_14, _gate_q_15;
  cx _gate_q_14, _gate_q_7;
  ccx _gate_q_6, _gate_q_13, _gate_q_14;
  cx _gate_q_13, _gate_q_6;
  ccx _gate_q_5, _gate_q_12, _gate_q_13;
  cx _gate_q_12, _gate_q_5;
  ccx _gate_q_4, _gate_q_11, _gate_q_12;
  cx _gate_q_11, _gate_q_4;
  ccx _gate_q_3, _gate_q_10, _gate_q_11;
  cx _gate_q_10, _gate_q_3;
  ccx _gate_q_2, _gate_q_9, _gate_q_10;
  cx _gate_q_9, _gate_q_2;
  ccx _gate_q_0, _gate_q_1, _gate_q_9;
  cx _gate_q_0, _gate_q_1;
}
gate qrbm_magnitude_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11 {
  cx _gate_q_6, _gate_q_0;
  ccx _gate_q_6, _gate_q_0, _gate_q_7;
  cx _gate_q_7, _gate_q_1;
  ccx _gate_q_1, _gate_q_7, _gate_q_8;
  cx _gate_q_8, _gate_q_2;
  ccx _gate_q_2, _gate_q_8, _gate_q_9;
  cx _gate_q_9, _gate_q_3;
  ccx _gate_q_3, _gate_q_9, _gate_q_10;
  cx _gate_q_10, _gate_q_4;
  ccx _gate_q_4, _gate_q_10, _gate_q_11;
  cx _gate_q_11, _gate_q_5;
  ccx _gate_q_4, _gate_q_10, _gate_q_11;
  ccx _gate_q_3, _gate_q_9, _gate_q_10;
  ccx _gate_q_2, _gate_q_8, _gate_q_9;
  ccx _gate_q_1, _gate_q_7, _gate_q_8;
  ccx _gate_q_6, _gate_q_0, _gate_q_7;
  cx _gate_q_6, _gate_q_5;
  cx _gate_q_6, _gate_q_4;
  cx _gate_q_6, _gate_q_3;
  cx _gate_q_6, _gate_q_2;
  cx _gate_q_6, _gate_q_1;
  cx _gate_q_6, _gate_q_0;
}
gate qrbm_average _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24 {
  qrbm_magnitude_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
  x _gate_q_15;
  x _gate_q_16;
  x _gate_q_17;
  qrbm_divide_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21;
  cx _gate_q_6, _gate_q_7;
  cx _gate_q_6, _gate_q_8;
  cx _gate_q_6, _gate_q_9;
  cx _gate_q_6, _gate_q_10;
  cx _gate_q_6, _gate_q_11;
  cx _gate_q_6, _gate_q_12;
  cx _gate_q_6, _gate_q_13;
  cx _gate_q_6, _gate_q_14;
  qrbm_add_10 _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24;
  x _gate_q_17;
  x _gate_q_16;
  x _gate_q_15;
  qrbm_magnitude_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
}
gate qrbm_add_dg_7 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19 {
  cx _gate_q_0, _gate_q_7;
  ccx _gate_q_0, _gate_q_7, _gate_q_14;
  cx _gate_q_14, _gate_q_8;
  cx _gate_q_1, _gate_q_14;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_1, _gate_q_15;
  cx _gate_q_15, _gate_q_9;
  cx _gate_q_2, _gate_q_15;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_2, _gate_q_16;
  cx _gate_q_16, _gate_q_10;
  cx _gate_q_3, _gate_q_16;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_3, _gate_q_17;
  cx _gate_q_17, _gate_q_11;
  cx _gate_q_4, _gate_q_17;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_4, _gate_q_18;
  cx _gate_q_18, _gate_q_12;
  cx _gate_q_5, _gate_q_18;
  ccx _gate_q_12, _gate_q_18, _gate_q_19;
  cx _gate_q_5, _gate_q_19;
  cx _gate_q_19, _gate_q_13;
  cx _gate_q_6, _gate_q_13;
  cx _gate_q_5, _gate_q_19;
  ccx _gate_q_12, _gate_q_18, _gate_q_19;
  cx _gate_q_5, _gate_q_18;
  cx _gate_q_5, _gate_q_12;
  cx _gate_q_4, _gate_q_18;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_4, _gate_q_17;
  cx _gate_q_4, _gate_q_11;
  cx _gate_q_3, _gate_q_17;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_3, _gate_q_16;
  cx _gate_q_3, _gate_q_10;
  cx _gate_q_2, _gate_q_16;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_2, _gate_q_15;
  cx _gate_q_2, _gate_q_9;
  cx _gate_q_1, _gate_q_15;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_1, _gate_q_14;
  cx _gate_q_1, _gate_q_8;
  ccx _gate_q_0, _gate_q_7, _gate_q_14;
}
gate qrbm_add_or_subtract_dg_4 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20 {
  cx _gate_q_0, _gate_q_14;
  cx _gate_q_0, _gate_q_13;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_8;
  qrbm_add_dg_7 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20;
  cx _gate_q_0, _gate_q_14;
  cx _gate_q_0, _gate_q_13;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_8;
}
gate qrbm_stratum_term_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33 {
  qrbm_magnitude_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_15, _gate_q_16;
  qrbm_magnitude_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_15, _gate_q_16;
  cx _gate_q_3, _gate_q_7;
  x _gate_q_7;
  x _gate_q_19;
  x _gate_q_21;
  qrbm_divide_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25;
  x _gate_q_21;
  x _gate_q_19;
  qrbm_multiply_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33;
  qrbm_add_or_subtract_dg_4 _gate_q_7, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31;
  qrbm_multiply_dg_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33;
  x _gate_q_19;
  x _gate_q_21;
  qrbm_divide_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25;
  x _gate_q_21;
  x _gate_q_19;
  x _gate_q_7;
  cx _gate_q_3, _gate_q_7;
  qrbm_magnitude_dg_2 _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_15, _gate_q_16;
  qrbm_magnitude_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_15, _gate_q_16;
}
gate qrbm_add_dg_8 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18 {
  cx _gate_q_0, _gate_q_6;
  ccx _gate_q_0, _gate_q_6, _gate_q_13;
  cx _gate_q_13, _gate_q_7;
  cx _gate_q_1, _gate_q_13;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_1, _gate_q_14;
  cx _gate_q_14, _gate_q_8;
  cx _gate_q_2, _gate_q_14;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_2, _gate_q_15;
  cx _gate_q_15, _gate_q_9;
  cx _gate_q_3, _gate_q_15;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_3, _gate_q_16;
  cx _gate_q_16, _gate_q_10;
  cx _gate_q_4, _gate_q_16;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_4, _gate_q_17;
  cx _gate_q_17, _gate_q_11;
  cx _gate_q_5, _gate_q_17;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_5, _gate_q_18;
  cx _gate_q_18, _gate_q_12;
  cx _gate_q_5, _gate_q_18;
  ccx _gate_q_11, _gate_q_17, _gate_q_18;
  cx _gate_q_5, _gate_q_17;
  cx _gate_q_5, _gate_q_11;
  cx _gate_q_4, _gate_q_17;
  ccx _gate_q_10, _gate_q_16, _gate_q_17;
  cx _gate_q_4, _gate_q_16;
  cx _gate_q_4, _gate_q_10;
  cx _gate_q_3, _gate_q_16;
  ccx _gate_q_9, _gate_q_15, _gate_q_16;
  cx _gate_q_3, _gate_q_15;
  cx _gate_q_3, _gate_q_9;
  cx _gate_q_2, _gate_q_15;
  ccx _gate_q_8, _gate_q_14, _gate_q_15;
  cx _gate_q_2, _gate_q_14;
  cx _gate_q_2, _gate_q_8;
  cx _gate_q_1, _gate_q_14;
  ccx _gate_q_7, _gate_q_13, _gate_q_14;
  cx _gate_q_1, _gate_q_13;
  cx _gate_q_1, _gate_q_7;
  ccx _gate_q_0, _gate_q_6, _gate_q_13;
}
gate qrbm_add_or_subtract_dg_5 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19 {
  cx _gate_q_0, _gate_q_13;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_7;
  qrbm_add_dg_8 _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19;
  cx _gate_q_0, _gate_q_13;
  cx _gate_q_0, _gate_q_12;
  cx _gate_q_0, _gate_q_11;
  cx _gate_q_0, _gate_q_10;
  cx _gate_q_0, _gate_q_9;
  cx _gate_q_0, _gate_q_8;
  cx _gate_q_0, _gate_q_7;
}
gate qrbm_stratum_term_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29 {
  qrbm_magnitude _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13;
  qrbm_magnitude _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13;
  cx _gate_q_2, _gate_q_5;
  x _gate_q_5;
  x _gate_q_18;
  qrbm_divide _gate_q_0, _gate_q_1, _gate_q_17, _gate_q_18, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_19, _gate_q_20, _gate_q_21;
  x _gate_q_18;
  qrbm_multiply _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29;
  qrbm_add_or_subtract_dg_5 _gate_q_5, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28;
  qrbm_multiply_dg _gate_q_3, _gate_q_4, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29;
  x _gate_q_18;
  qrbm_divide_dg _gate_q_0, _gate_q_1, _gate_q_17, _gate_q_18, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_19, _gate_q_20, _gate_q_21;
  x _gate_q_18;
  x _gate_q_5;
  cx _gate_q_2, _gate_q_5;
  qrbm_magnitude_dg _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_13;
  qrbm_magnitude_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_13;
}
gate qrbm_stratum_terms_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37, _gate_q_38, _gate_q_39 {
  qrbm_stratum_term_dg _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37, _gate_q_38, _gate_q_39;
  qrbm_stratum_term_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37;
}
gate qrbm_count_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15 {
  qrbm_count_ones_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
  qrbm_add_2 _gate_q_6, _gate_q_12, _gate_q_13, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_14, _gate_q_15;
  qrbm_count_ones_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13;
}
gate qrbm_count_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12 {
  qrbm_count_ones_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
  qrbm_add_dg _gate_q_4, _gate_q_9, _gate_q_10, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_11, _gate_q_12;
  qrbm_count_ones_dg_2 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_8, _gate_q_9, _gate_q_10;
}
gate qrbm_add_dg_9 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4 {
  cx _gate_q_0, _gate_q_2;
  ccx _gate_q_0, _gate_q_2, _gate_q_4;
  cx _gate_q_4, _gate_q_3;
  cx _gate_q_1, _gate_q_3;
  ccx _gate_q_0, _gate_q_2, _gate_q_4;
}
gate qrbm_count_dg_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5 {
  qrbm_count_ones _gate_q_0, _gate_q_1, _gate_q_4;
  qrbm_add_dg_9 _gate_q_1, _gate_q_4, _gate_q_2, _gate_q_3, _gate_q_5;
  qrbm_count_ones_dg _gate_q_0, _gate_q_1, _gate_q_4;
}
gate qrbm_count_strata_dg _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_7, _gate_q_8, _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_14, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_18, _gate_q_19, _gate_q_20, _gate_q_21, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_25, _gate_q_26, _gate_q_27, _gate_q_28, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37 {
  cx _gate_q_7, _gate_q_0;
  cx _gate_q_8, _gate_q_1;
  cx _gate_q_9, _gate_q_2;
  cx _gate_q_10, _gate_q_3;
  cx _gate_q_11, _gate_q_4;
  cx _gate_q_12, _gate_q_5;
  cx _gate_q_13, _gate_q_6;
  qrbm_count_3 _gate_q_0, _gate_q_1, _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_15, _gate_q_16, _gate_q_17, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36, _gate_q_37;
  cx _gate_q_13, _gate_q_6;
  cx _gate_q_12, _gate_q_5;
  cx _gate_q_11, _gate_q_4;
  cx _gate_q_10, _gate_q_3;
  cx _gate_q_9, _gate_q_2;
  cx _gate_q_8, _gate_q_1;
  cx _gate_q_7, _gate_q_0;
  qrbm_count_dg_2 _gate_q_2, _gate_q_3, _gate_q_4, _gate_q_5, _gate_q_6, _gate_q_29, _gate_q_30, _gate_q_31, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36;
  qrbm_count_dg_3 _gate_q_0, _gate_q_1, _gate_q_26, _gate_q_27, _gate_q_32, _gate_q_33;
  qrbm_count_dg_2 _gate_q_9, _gate_q_10, _gate_q_11, _gate_q_12, _gate_q_13, _gate_q_22, _gate_q_23, _gate_q_24, _gate_q_32, _gate_q_33, _gate_q_34, _gate_q_35, _gate_q_36;
  qrbm_count_dg_3 _gate_q_7, _gate_q_8, _gate_q_19, _gate_q_20, _gate_q_32, _gate_q_33;
}
qubit[2] index;
qubit[2] node;
qubit[8] value;
qubit[54] work;
x work[8];
x work[9];
x work[10];
x work[11];
x work[13];
x work[15];
x work[16];
x work[17];
x work[18];
x work[20];
x work[3];
x work[4];
x work[5];
qrbm_sample index[0], index[1], work[21], work[22], work[23], work[24], work[25], work[26], work[27], work[35];
qrbm_sample node[0], node[1], work[28], work[29], work[30], work[31], work[32], work[33], work[34], work[35];
qrbm_count_strata work[21], work[22], work[23], work[24], work[25], work[26], work[27], work[28], work[29], work[30], work[31], work[32], work[33], work[34], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15], work[16], work[17], work[18], work[19], work[20], work[35], work[36], work[37], work[38], work[39], work[40];
qrbm_stratum_terms work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15], work[16], work[17], work[18], work[19], work[20], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[35], work[36], work[37], work[38], work[39], work[40], work[41], work[42], work[43], work[44], work[45], work[46], work[47], work[48], work[49], work[50], work[51], work[52], work[53];
qrbm_average work[0], work[1], work[2], work[3], work[4], work[5], work[6], value[0], value[1], value[2], value[3], value[4], value[5], value[6], value[7], work[35], work[36], work[37], work[38], work[39], work[40], work[41], work[42], work[43], work[44];
qrbm_stratum_terms_dg work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15], work[16], work[17], work[18], work[19], work[20], work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[35], work[36], work[37], work[38], work[39], work[40], work[41], work[42], work[43], work[44], work[45], work[46], work[47], work[48], work[49], work[50], work[51], work[52], work[53];
qrbm_count_strata_dg work[21], work[22], work[23], work[24], work[25], work[26], work[27], work[28], work[29], work[30], work[31], work[32], work[33], work[34], work[3], work[4], work[5], work[6], work[7], work[8], work[9], work[10], work[11], work[12], work[13], work[14], work[15], work[16], work[17], work[18], work[19], work[20], work[35], work[36], work[37], work[38], work[39], work[40];
qrbm_sample node[0], node[1], work[28], work[29], work[30], work[31], work[32], work[33], work[34], work[35];
qrbm_sample index[0], index[1], work[21], work[22], work[23], work[24], work[25], work[26], work[27], work[35];
x work[5];
x work[4];
x work[3];
x work[20];
x work[18];
x work[17];
x work[16];
x work[15];
x work[13];
x work[11];
x work[10];
x work[9];
x work[8];
