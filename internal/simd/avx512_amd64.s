//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each loop takes whole vectors while it can, then one under a mask, so that
// nothing is read past the end of a slice.

// TAIL sets K1 to the first n lanes, for n up to 16. It clobbers R13.
#define TAIL(n) \
	MOVL  $-1, R13    \
	BZHIL n, R13, R13 \
	KMOVW R13, K1

// SPLAT fills a register with a 32-bit constant. It clobbers R13.
#define SPLAT(bits, reg) \
	MOVL         $bits, R13 \
	VPBROADCASTD R13, reg

// FOLD reduces the lanes of a register with op, into all four of its low ones.
#define FOLD(op, z, y, x) \
	VEXTRACTI64X4 $1, z, Y14    \
	op            Y14, y, y     \
	VEXTRACTI128  $1, y, X14    \
	op            X14, x, x     \
	VPSHUFD       $0x4e, x, X14 \
	op            X14, x, x

// FOLD32 goes on from FOLD's two 64-bit halves to one 32-bit lane.
#define FOLD32(op, z, y, x) \
	FOLD(op, z, y, x)     \
	VPSHUFD $0xb1, x, X14 \
	op      X14, x, x

DATA lanes<>+0(SB)/8, $0x0706050403020100
DATA lanes<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL lanes<>(SB), RODATA|NOPTR, $16

// Where x and z of eight points lie, in floats 0 to 15 followed by 8 to 23.
DATA coordinates<>+0(SB)/8, $0x0a09070604030100
DATA coordinates<>+8(SB)/8, $0x1e1d1b1a180f0d0c
GLOBL coordinates<>(SB), RODATA|NOPTR, $16

// SQUARES keeps the lanes K2 of Z3 too, if R14 gives them somewhere to go.
#define SQUARES \
	TESTQ       R14, R14   \
	JZ          3(PC)      \
	VPCOMPRESSD Z3, K2, Z3 \
	VMOVDQU32   Z3, (R14)(AX*4)

// func withinAVX512(out []uint32, squares []float32, c *Columns, spans []Span, in Circle) (n int)
TEXT ·withinAVX512(SB), NOSPLIT, $0-104
	MOVQ         out_base+0(FP), DI
	MOVQ         squares_base+24(FP), R14
	MOVQ         c+48(FP), AX
	MOVQ         Columns_IDs(AX), R8
	MOVQ         Columns_X(AX), R9
	MOVQ         Columns_Z(AX), R10
	MOVQ         spans_base+56(FP), SI
	MOVQ         spans_len+64(FP), R11
	VBROADCASTSS in_X+80(FP), Z0
	VBROADCASTSS in_Z+84(FP), Z1
	VBROADCASTSS in_R2+88(FP), Z2
	XORQ         AX, AX

span:
	DECQ R11
	JS   done
	MOVL Span_From(SI), BX
	MOVL Span_To(SI), CX
	ADDQ $Span__size, SI
	SUBQ BX, CX
	CMPQ CX, $16
	JLE  tail

whole:
	VSUBPS        (R9)(BX*4), Z0, Z3
	VSUBPS        (R10)(BX*4), Z1, Z4
	VMOVDQU32     (R8)(BX*4), Z5
	VMULPS        Z3, Z3, Z3
	VMULPS        Z4, Z4, Z4
	VADDPS        Z4, Z3, Z3
	VCMPPS        $0x12, Z2, Z3, K2  // <=
	VPCOMPRESSD   Z5, K2, Z5
	VMOVDQU32     Z5, (DI)(AX*4)
	SQUARES
	KMOVW         K2, DX
	POPCNTL       DX, DX
	ADDQ          DX, AX
	ADDQ          $16, BX
	SUBQ          $16, CX
	CMPQ          CX, $16
	JGT           whole

tail:
	TAIL(CX)
	VSUBPS.Z    (R9)(BX*4), Z0, K1, Z3
	VSUBPS.Z    (R10)(BX*4), Z1, K1, Z4
	VMOVDQU32.Z (R8)(BX*4), K1, Z5
	VMULPS      Z3, Z3, Z3
	VMULPS      Z4, Z4, Z4
	VADDPS      Z4, Z3, Z3
	VCMPPS      $0x12, Z2, Z3, K1, K2
	VPCOMPRESSD Z5, K2, Z5
	VMOVDQU32   Z5, (DI)(AX*4)
	SQUARES
	KMOVW       K2, DX
	POPCNTL     DX, DX
	ADDQ        DX, AX
	JMP         span

done:
	MOVQ AX, n+96(FP)
	VZEROUPPER
	RET

// func cellsAVX512(out []Cell, points []Point, l Lattice) (lo, hi Cell)
// len(points) is a positive multiple of eight.
TEXT ·cellsAVX512(SB), NOSPLIT, $0-80
	MOVQ         out_base+0(FP), DI
	MOVQ         points_base+24(FP), SI
	MOVQ         points_len+32(FP), CX
	LEAQ         l+48(FP), AX
	VPBROADCASTQ Lattice_X(AX), Z0      // x and z, alternating
	VBROADCASTSS Lattice_Width(AX), Z1
	VPMOVZXBD    coordinates<>(SB), Z2
	SPLAT(const_MaxCell, Z5)            // least so far
	SPLAT(-const_MaxCell, Z6)           // greatest so far
	VCVTDQ2PS    Z5, Z3
	VCVTDQ2PS    Z6, Z4

loop:
	VMOVUPS          (SI), Z7
	VPERMT2PS        32(SI), Z2, Z7
	VSUBPS           Z0, Z7, Z7
	VDIVPS           Z1, Z7, Z7
	VMAXPS           Z4, Z7, Z7     // NaN gives the bound
	VMINPS           Z3, Z7, Z7
	VCVTPS2DQ.RD_SAE Z7, Z7
	VMOVDQU32        Z7, (DI)
	VPMINSD          Z7, Z5, Z5
	VPMAXSD          Z7, Z6, Z6
	ADDQ             $(8*Point__size), SI
	ADDQ             $(8*Cell__size), DI
	SUBQ             $8, CX
	JNZ              loop

	FOLD(VPMINSD, Z5, Y5, X5)
	FOLD(VPMAXSD, Z6, Y6, X6)
	VMOVSS X5, lo_X+64(FP)
	VMOVSS X6, hi_X+72(FP)
	VPSRLQ $32, X5, X5
	VPSRLQ $32, X6, X6
	VMOVSS X5, lo_Z+68(FP)
	VMOVSS X6, hi_Z+76(FP)
	VZEROUPPER
	RET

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

// SLOTS_BEGIN takes the lattice at AX and the box's corner and size at BX and DX.
// Register 5 gathers the greatest offsets from the corner, unsigned.
#define SLOTS_BEGIN \
	VPBROADCASTQ Lattice_X(AX), Z0     \
	VBROADCASTSS Lattice_Width(AX), Z1 \
	VPBROADCASTQ (BX), Z3              \
	VPBROADCASTQ (DX), Z4              \
	VPXOR        X5, X5, X5

// SLOTS stores the slots of the coordinates in register 7. One that is NaN or
// out of range converts to -2^31, which is outside any box.
#define SLOTS \
	VSUBPS           Z0, Z7, Z7  \
	VDIVPS           Z1, Z7, Z7  \
	VCVTPS2DQ.RD_SAE Z7, Z7      \
	VPSUBD           Z3, Z7, Z7  \
	VPMAXUD          Z7, Z5, Z5  \
	VPSRLQ           $32, Z7, Z8 \
	VPMULUDQ         Z4, Z8, Z8  \
	VPADDD           Z8, Z7, Z7  \
	VPMOVQD          Z7, (DI)    \
	ADDQ             $32, DI

// SLOTS_END sets the zero flag if every offset was less than the size.
#define SLOTS_END \
	VPCMPUD  $5, Z4, Z5, K2 \
	KORTESTW K2, K2         \
	VZEROUPPER

// func slotsAVX512(out []uint32, points []Point, l Lattice, lo, size Cell) (inside bool)
// len(points) is a positive multiple of eight.
TEXT ·slotsAVX512(SB), NOSPLIT, $0-81
	MOVQ out_base+0(FP), DI
	MOVQ points_base+24(FP), SI
	MOVQ points_len+32(FP), CX
	LEAQ l+48(FP), AX
	LEAQ lo+60(FP), BX
	LEAQ size+68(FP), DX
	SLOTS_BEGIN
	VPMOVZXBD coordinates<>(SB), Z2

loop:
	VMOVUPS   (SI), Z7
	VPERMT2PS 32(SI), Z2, Z7
	SLOTS
	ADDQ $(8*Point__size), SI
	SUBQ $8, CX
	JNZ  loop

	SLOTS_END
	SETEQ inside+80(FP)
	RET

// func positionSlotsAVX512(out []uint32, positions []Position, l Lattice, lo, size Cell) (inside bool)
// len(positions) is a positive multiple of eight.
TEXT ·positionSlotsAVX512(SB), NOSPLIT, $0-81
	MOVQ out_base+0(FP), DI
	MOVQ positions_base+24(FP), SI
	MOVQ positions_len+32(FP), CX
	LEAQ l+48(FP), AX
	LEAQ lo+60(FP), BX
	LEAQ size+68(FP), DX
	SLOTS_BEGIN

loop:
	VMOVUPS (SI), Z7
	SLOTS
	ADDQ $(8*8), SI
	SUBQ $8, CX
	JNZ  loop

	SLOTS_END
	SETEQ inside+80(FP)
	RET
