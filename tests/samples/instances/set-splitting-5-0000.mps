* Feasible iff a intersection:2 hypothesis fits the data with margin 1 and every weight in [-100, 100].
* Infeasibility shows nothing beyond this weight bound, on which the big-M constants rest.
NAME training
ROWS
 N obj
 G c1
 G c2
 L c3
 L c4
 G c5
 L c6
 L c7
 G c8
 L c9
 L c10
 G c11
 L c12
 L c13
 G c14
 L c15
 L c16
 G c17
 G c18
 G c19
 G c20
 G c21
 G c22
 G c23
 G c24
 G c25
 G c26
 G c27
 G c28
 G c29
 G c30
 G c31
 G c32
 G c33
 G c34
 G c35
 G c36
 G c37
COLUMNS
 w1_1 c3 1
 w1_1 c18 1
 w1_1 c20 1
 w1_1 c22 1
 w1_1 c24 1
 w1_1 c26 1
 w1_1 c28 1
 w1_2 c6 1
 w1_2 c18 1
 w1_2 c20 1
 w1_2 c22 1
 w1_2 c30 1
 w1_2 c32 1
 w1_2 c34 1
 w1_3 c9 1
 w1_3 c18 1
 w1_3 c24 1
 w1_3 c26 1
 w1_3 c30 1
 w1_3 c32 1
 w1_3 c36 1
 w1_4 c12 1
 w1_4 c20 1
 w1_4 c24 1
 w1_4 c28 1
 w1_4 c30 1
 w1_4 c34 1
 w1_4 c36 1
 w1_5 c15 1
 w1_5 c22 1
 w1_5 c26 1
 w1_5 c28 1
 w1_5 c32 1
 w1_5 c34 1
 w1_5 c36 1
 b1 c1 1
 b1 c3 1
 b1 c6 1
 b1 c9 1
 b1 c12 1
 b1 c15 1
 b1 c18 1
 b1 c20 1
 b1 c22 1
 b1 c24 1
 b1 c26 1
 b1 c28 1
 b1 c30 1
 b1 c32 1
 b1 c34 1
 b1 c36 1
 w2_1 c4 1
 w2_1 c19 1
 w2_1 c21 1
 w2_1 c23 1
 w2_1 c25 1
 w2_1 c27 1
 w2_1 c29 1
 w2_2 c7 1
 w2_2 c19 1
 w2_2 c21 1
 w2_2 c23 1
 w2_2 c31 1
 w2_2 c33 1
 w2_2 c35 1
 w2_3 c10 1
 w2_3 c19 1
 w2_3 c25 1
 w2_3 c27 1
 w2_3 c31 1
 w2_3 c33 1
 w2_3 c37 1
 w2_4 c13 1
 w2_4 c21 1
 w2_4 c25 1
 w2_4 c29 1
 w2_4 c31 1
 w2_4 c35 1
 w2_4 c37 1
 w2_5 c16 1
 w2_5 c23 1
 w2_5 c27 1
 w2_5 c29 1
 w2_5 c33 1
 w2_5 c35 1
 w2_5 c37 1
 b2 c2 1
 b2 c4 1
 b2 c7 1
 b2 c10 1
 b2 c13 1
 b2 c16 1
 b2 c19 1
 b2 c21 1
 b2 c23 1
 b2 c25 1
 b2 c27 1
 b2 c29 1
 b2 c31 1
 b2 c33 1
 b2 c35 1
 b2 c37 1
 MARKER 'MARKER' 'INTORG'
 cut1_2 c3 402
 cut1_2 c5 1
 cut2_2 c4 402
 cut2_2 c5 1
 cut1_3 c6 402
 cut1_3 c8 1
 cut2_3 c7 402
 cut2_3 c8 1
 cut1_4 c9 402
 cut1_4 c11 1
 cut2_4 c10 402
 cut2_4 c11 1
 cut1_5 c12 402
 cut1_5 c14 1
 cut2_5 c13 402
 cut2_5 c14 1
 cut1_6 c15 402
 cut1_6 c17 1
 cut2_6 c16 402
 cut2_6 c17 1
 MARKER 'MARKER' 'INTEND'
RHS
 rhs c3 401
 rhs c4 401
 rhs c5 1
 rhs c6 401
 rhs c7 401
 rhs c8 1
 rhs c9 401
 rhs c10 401
 rhs c11 1
 rhs c12 401
 rhs c13 401
 rhs c14 1
 rhs c15 401
 rhs c16 401
 rhs c17 1
BOUNDS
 LO bound w1_1 -100
 UP bound w1_1 100
 LO bound w1_2 -100
 UP bound w1_2 100
 LO bound w1_3 -100
 UP bound w1_3 100
 LO bound w1_4 -100
 UP bound w1_4 100
 LO bound w1_5 -100
 UP bound w1_5 100
 LO bound b1 -301
 UP bound b1 301
 LO bound w2_1 -100
 UP bound w2_1 100
 LO bound w2_2 -100
 UP bound w2_2 100
 LO bound w2_3 -100
 UP bound w2_3 100
 LO bound w2_4 -100
 UP bound w2_4 100
 LO bound w2_5 -100
 UP bound w2_5 100
 LO bound b2 -301
 UP bound b2 301
 LO bound cut1_2 0
 UP bound cut1_2 1
 LO bound cut2_2 0
 UP bound cut2_2 1
 LO bound cut1_3 0
 UP bound cut1_3 1
 LO bound cut2_3 0
 UP bound cut2_3 1
 LO bound cut1_4 0
 UP bound cut1_4 1
 LO bound cut2_4 0
 UP bound cut2_4 1
 LO bound cut1_5 0
 UP bound cut1_5 1
 LO bound cut2_5 0
 UP bound cut2_5 1
 LO bound cut1_6 0
 UP bound cut1_6 1
 LO bound cut2_6 0
 UP bound cut2_6 1
ENDATA
