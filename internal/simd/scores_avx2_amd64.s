//go:build !purego

#include "avx2_amd64.h"

// func addFiniteAVX2(sums, amounts []float32) (n int)
TEXT ·addFiniteAVX2(SB), NOSPLIT, $0-56
	MOVQ sums_base+0(FP), DI
	MOVQ amounts_base+24(FP), SI
	MOVQ amounts_len+32(FP), CX
	SPLAT(0x7f800000, X0, Y0)
	XORQ AX, AX
	JMP  more

loop:
	VMOVUPS  (DI)(AX*4), Y1
	VADDPS   (SI)(AX*4), Y1, Y1
	VPAND    Y0, Y1, Y2
	VPCMPEQD Y0, Y2, Y2         // every exponent bit is set
	VTESTPS  Y2, Y2
	JNZ      done
	VMOVUPS  Y1, (DI)(AX*4)
	ADDQ     $8, AX

more:
	SUBQ $8, CX
	JGE  loop

done:
	MOVQ AX, n+48(FP)
	VZEROUPPER
	RET

// EACH runs step on every vector of the CX scores at SI, with the vector in Y1
// and its position in BX. Lanes past the end read as zero.
#define EACH(step) \
	XORQ       BX, BX              \
	JMP        more                \
whole:                             \
	VMOVUPS    (SI)(BX*4), Y1      \
	step                           \
	ADDQ       $8, BX              \
	SUBQ       $8, CX              \
more:                              \
	CMPQ       CX, $8              \
	JGT        whole               \
	TAIL(CX)                       \
	VMASKMOVPS (SI)(BX*4), Y13, Y1 \
	step

// ABOVE sets Y5 to the lanes of Y1 above Y0, and counts them into those of Y6.
#define ABOVE \
	VCMPPS $0x1e, Y0, Y1, Y5 \
	VPSUBD Y5, Y6, Y6

// COUNTED totals Y6 into AX.
#define COUNTED \
	FOLD32(VPADDD, Y6, X6) \
	VMOVD X6, AX

// Positive floats order as their bits do. Other lanes count as zero for the
// greatest, and as +Inf for the least.
#define EXTREMES \
	ABOVE              \
	VPAND   Y5, Y1, Y1 \
	VPMAXSD Y1, Y3, Y3 \
	VPANDN  Y4, Y5, Y5 \
	VPOR    Y5, Y1, Y1 \
	VPMINSD Y1, Y2, Y2

// func extremesAVX2(scores []float32) (n int, least, greatest float32)
TEXT ·extremesAVX2(SB), NOSPLIT, $0-40
	MOVQ    scores_base+0(FP), SI
	MOVQ    scores_len+8(FP), CX
	VPXOR   X0, X0, X0
	SPLAT(0x7f800000, X4, Y4)
	VMOVDQA Y4, Y2
	VPXOR   X3, X3, X3
	VPXOR   X6, X6, X6
	EACH(EXTREMES)
	FOLD32(VPMINSD, Y2, X2)
	FOLD32(VPMAXSD, Y3, X3)
	COUNTED
	MOVQ    AX, n+24(FP)
	VMOVSS  X2, least+32(FP)
	VMOVSS  X3, greatest+36(FP)
	VZEROUPPER
	RET

// func countAboveAVX2(scores []float32, bar float32) (n int)
TEXT ·countAboveAVX2(SB), NOSPLIT, $0-40
	MOVQ         scores_base+0(FP), SI
	MOVQ         scores_len+8(FP), CX
	VBROADCASTSS bar+24(FP), Y0
	VPXOR        X6, X6, X6
	EACH(ABOVE)
	COUNTED
	MOVQ         AX, n+32(FP)
	VZEROUPPER
	RET

// COST sums pairs of costs as 64-bit lanes into Y2, and the upper of each pair
// alone into Y3. The true sum is Y2 - Y3<<32 + Y3.
#define COST \
	ABOVE                         \
	VPMASKMOVD (DI)(BX*4), Y5, Y4 \
	VPADDQ     Y4, Y2, Y2         \
	VPSRLQ     $32, Y4, Y4        \
	VPADDQ     Y4, Y3, Y3

// func costAboveAVX2(scores []float32, costs []uint32, bar float32) (n int, cost uint64)
TEXT ·costAboveAVX2(SB), NOSPLIT, $0-72
	MOVQ         scores_base+0(FP), SI
	MOVQ         scores_len+8(FP), CX
	MOVQ         costs_base+24(FP), DI
	VBROADCASTSS bar+48(FP), Y0
	VPXOR        X2, X2, X2
	VPXOR        X3, X3, X3
	VPXOR        X6, X6, X6
	EACH(COST)
	VPADDQ       Y3, Y2, Y2
	VPSLLQ       $32, Y3, Y3
	VPSUBQ       Y3, Y2, Y2
	FOLD(VPADDQ, Y2, X2)
	COUNTED
	MOVQ         AX, n+56(FP)
	VMOVQ        X2, cost+64(FP)
	VZEROUPPER
	RET

#define BETWEEN \
	VCMPPS  $0x1e, Y0, Y1, Y5 \
	VCMPPS  $0x12, Y2, Y1, Y6 \
	VANDPS  Y6, Y5, Y5        \
	PACKING(Y5)               \
	VPERMD  Y3, Y12, Y5       \
	VPERMD  Y1, Y12, Y1       \
	VMOVDQU Y5, (DI)(AX*4)    \
	VMOVDQU Y1, (R8)(AX*4)    \
	VPADDD  Y4, Y3, Y3        \
	ADDQ    DX, AX

// func betweenAVX2(positions []uint32, values, scores []float32, bar, top float32) (n int)
TEXT ·betweenAVX2(SB), NOSPLIT, $0-88
	MOVQ         positions_base+0(FP), DI
	MOVQ         values_base+24(FP), R8
	MOVQ         scores_base+48(FP), SI
	MOVQ         scores_len+56(FP), CX
	VBROADCASTSS bar+72(FP), Y0
	VBROADCASTSS top+76(FP), Y2
	VMOVDQU      lanes<>(SB), Y3
	SPLAT(8, X4, Y4)
	LEAQ         ·packLanes(SB), R12
	XORQ         AX, AX
	EACH(BETWEEN)
	MOVQ         AX, n+80(FP)
	VZEROUPPER
	RET

// func outrankedAVX2(counts []uint32, values []float32)
// It takes the values sixteen at a time, in Y0 and Y1.
TEXT ·outrankedAVX2(SB), NOSPLIT, $0-48
	MOVQ counts_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ values_len+32(FP), CX
	MOVQ SI, BX
	LEAQ (SI)(CX*4), R10
	JMP  more

block:
	TAIL(CX)
	VMASKMOVPS (BX), Y13, Y0
	SUBQ       $8, CX
	TAIL(CX)
	VMASKMOVPS 32(BX), Y13, Y1
	SUBQ       $8, CX
	VPXOR      X2, X2, X2
	VPXOR      X3, X3, X3
	MOVQ       SI, R8

one:
	VBROADCASTSS (R8), Y4
	VCMPPS       $0x1e, Y0, Y4, Y5
	VCMPPS       $0x1e, Y1, Y4, Y6
	VPSUBD       Y5, Y2, Y2
	VPSUBD       Y6, Y3, Y3
	ADDQ         $4, R8
	CMPQ         R8, R10
	JLO          one

	VMOVDQU Y2, (DI)
	VMOVDQU Y3, 32(DI)
	ADDQ    $64, DI
	ADDQ    $64, BX

more:
	TESTQ CX, CX
	JGT   block
	VZEROUPPER
	RET
