//go:build !purego

#include "avx512_amd64.h"

// func addFiniteAVX512(sums, amounts []float32) (n int)
TEXT ·addFiniteAVX512(SB), NOSPLIT, $0-56
	MOVQ sums_base+0(FP), DI
	MOVQ amounts_base+24(FP), SI
	MOVQ amounts_len+32(FP), CX
	SPLAT(0x7f800000, Z0)
	XORQ AX, AX
	JMP  more

loop:
	VMOVUPS  (DI)(AX*4), Z1
	VADDPS   (SI)(AX*4), Z1, Z1
	VPANDND  Z0, Z1, Z2
	VPTESTNMD Z2, Z2, K2        // every exponent bit is set
	KORTESTW K2, K2
	JNZ      done
	VMOVUPS  Z1, (DI)(AX*4)
	ADDQ     $16, AX
	SUBQ     $16, CX

more:
	CMPQ CX, $16
	JGT  loop
	TAIL(CX)
	VMOVUPS.Z (DI)(AX*4), K1, Z1
	VADDPS.Z  (SI)(AX*4), Z1, K1, Z1
	VPANDND   Z0, Z1, Z2
	VPTESTNMD Z2, Z2, K2
	KORTESTW  K2, K2
	JNZ       done
	VMOVUPS   Z1, K1, (DI)(AX*4)
	ADDQ      CX, AX

done:
	MOVQ AX, n+48(FP)
	VZEROUPPER
	RET

// EACH runs step on every vector of the CX scores at SI, with the vector in Z1
// and its position in BX. Lanes past the end read as zero, and K1 excludes them.
#define EACH(step) \
	XORQ      BX, BX               \
	KXNORW    K1, K1, K1           \
	JMP       more                 \
whole:                             \
	VMOVUPS   (SI)(BX*4), Z1       \
	step                           \
	ADDQ      $16, BX              \
	SUBQ      $16, CX              \
more:                              \
	CMPQ      CX, $16              \
	JGT       whole                \
	TAIL(CX)                       \
	VMOVUPS.Z (SI)(BX*4), K1, Z1   \
	step

// ABOVE sets K2 to the lanes of Z1 above Z0, and counts them into AX.
#define ABOVE \
	VCMPPS  $0x1e, Z0, Z1, K2 \
	KMOVW   K2, DX            \
	POPCNTL DX, DX            \
	ADDQ    DX, AX

// Positive floats order as their bits do.
#define EXTREMES \
	ABOVE                  \
	VPMINSD Z1, Z2, K2, Z2 \
	VPMAXSD Z1, Z3, K2, Z3

// func extremesAVX512(scores []float32) (n int, least, greatest float32)
TEXT ·extremesAVX512(SB), NOSPLIT, $0-40
	MOVQ  scores_base+0(FP), SI
	MOVQ  scores_len+8(FP), CX
	VPXOR X0, X0, X0
	SPLAT(0x7f800000, Z2)
	VPXOR X3, X3, X3
	XORQ  AX, AX
	EACH(EXTREMES)
	FOLD32(VPMINSD, Z2, Y2, X2)
	FOLD32(VPMAXSD, Z3, Y3, X3)
	MOVQ   AX, n+24(FP)
	VMOVSS X2, least+32(FP)
	VMOVSS X3, greatest+36(FP)
	VZEROUPPER
	RET

// func countAboveAVX512(scores []float32, bar float32) (n int)
TEXT ·countAboveAVX512(SB), NOSPLIT, $0-40
	MOVQ         scores_base+0(FP), SI
	MOVQ         scores_len+8(FP), CX
	VBROADCASTSS bar+24(FP), Z0
	XORQ         AX, AX
	EACH(ABOVE)
	MOVQ         AX, n+32(FP)
	VZEROUPPER
	RET

// COST sums pairs of costs as 64-bit lanes into Z2, and the upper of each pair
// alone into Z3. The true sum is Z2 - Z3<<32 + Z3.
#define COST \
	ABOVE                          \
	VMOVDQU32.Z (DI)(BX*4), K2, Z4 \
	VPADDQ      Z4, Z2, Z2         \
	VPSRLQ      $32, Z4, Z4        \
	VPADDQ      Z4, Z3, Z3

// func costAboveAVX512(scores []float32, costs []uint32, bar float32) (n int, cost uint64)
TEXT ·costAboveAVX512(SB), NOSPLIT, $0-72
	MOVQ         scores_base+0(FP), SI
	MOVQ         scores_len+8(FP), CX
	MOVQ         costs_base+24(FP), DI
	VBROADCASTSS bar+48(FP), Z0
	VPXOR        X2, X2, X2
	VPXOR        X3, X3, X3
	XORQ         AX, AX
	EACH(COST)
	VPADDQ       Z3, Z2, Z2
	VPSLLQ       $32, Z3, Z3
	VPSUBQ       Z3, Z2, Z2
	FOLD(VPADDQ, Z2, Y2, X2)
	MOVQ         AX, n+56(FP)
	VMOVQ        X2, cost+64(FP)
	VZEROUPPER
	RET

#define BETWEEN \
	VCMPPS        $0x1e, Z0, Z1, K2     \
	VCMPPS        $0x12, Z2, Z1, K2, K2 \
	VPCOMPRESSD.Z Z3, K2, Z5            \
	VPCOMPRESSD   Z1, K2, Z1            \
	VMOVDQU32     Z5, (DI)(AX*4)        \
	VMOVDQU32     Z1, (R8)(AX*4)        \
	VPADDD        Z4, Z3, Z3            \
	KMOVW         K2, DX                \
	POPCNTL       DX, DX                \
	ADDQ          DX, AX

// func betweenAVX512(positions []uint32, values, scores []float32, bar, top float32) (n int)
TEXT ·betweenAVX512(SB), NOSPLIT, $0-88
	MOVQ         positions_base+0(FP), DI
	MOVQ         values_base+24(FP), R8
	MOVQ         scores_base+48(FP), SI
	MOVQ         scores_len+56(FP), CX
	VBROADCASTSS bar+72(FP), Z0
	VBROADCASTSS top+76(FP), Z2
	VPMOVZXBD    lanes<>(SB), Z3
	SPLAT(16, Z4)
	XORQ         AX, AX
	EACH(BETWEEN)
	MOVQ         AX, n+80(FP)
	VZEROUPPER
	RET

// BEATEN adds one to each lane of count where the value at offset beats Z1.
#define BEATEN(offset, count) \
	VCMPPS.BCST $0x11, offset(R8), Z1, K2 \
	VPADDD      Z0, count, K2, count

// func outrankedAVX512(counts []uint32, values []float32)
TEXT ·outrankedAVX512(SB), NOSPLIT, $0-48
	MOVQ counts_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ values_len+32(FP), CX
	MOVQ SI, BX
	LEAQ (SI)(CX*4), R10       // the end of the values
	LEAQ -12(R10), R9          // before here, four more remain
	SPLAT(1, Z0)
	JMP  more

block:
	MOVL      $16, DX
	CMPQ      CX, DX
	CMOVQLT   CX, DX
	TAIL(DX)
	VMOVUPS.Z (BX), K1, Z1
	VPXOR     X2, X2, X2
	VPXOR     X3, X3, X3
	MOVQ      SI, R8
	JMP       fours

four:
	BEATEN(0, Z2)
	BEATEN(4, Z3)
	BEATEN(8, Z2)
	BEATEN(12, Z3)
	ADDQ $16, R8

fours:
	CMPQ R8, R9
	JLO  four
	JMP  ones

one:
	BEATEN(0, Z2)
	ADDQ $4, R8

ones:
	CMPQ      R8, R10
	JLO       one
	VPADDD    Z3, Z2, Z2
	VMOVDQU32 Z2, (DI)
	ADDQ      $64, DI
	ADDQ      $64, BX
	SUBQ      $16, CX

more:
	TESTQ CX, CX
	JGT   block
	VZEROUPPER
	RET
