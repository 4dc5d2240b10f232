//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each loop takes whole vectors while it can, then one under a mask, so that
// nothing is read past the end of a slice.

// TAIL sets Y13 to all ones in the first n lanes.
#define TAIL(n) \
	VMOVD        n, X13           \
	VPBROADCASTD X13, Y13         \
	VPCMPGTD     lanes<>(SB), Y13, Y13

// SPLAT fills a register with a 32-bit constant. It clobbers R13.
#define SPLAT(bits, x, y) \
	MOVL         $bits, R13 \
	VMOVD        R13, x     \
	VPBROADCASTD x, y

// FOLD reduces the lanes of a register with op, into its low 64 bits.
#define FOLD(op, y, x) \
	VEXTRACTI128 $1, y, X14    \
	op           X14, x, x     \
	VPSHUFD      $0x4e, x, X14 \
	op           X14, x, x

// FOLD32 goes on to one 32-bit lane.
#define FOLD32(op, y, x) \
	FOLD(op, y, x)        \
	VPSHUFD $0xb1, x, X14 \
	op      X14, x, x

// PACKING sets Y12 to the permutation that moves the lanes of mask to the
// front, and DX to their number. R12 points to packLanes.
#define PACKING(mask) \
	VMOVMSKPS mask, DX         \
	VPMOVZXBD (R12)(DX*8), Y12 \
	POPCNTL   DX, DX

DATA lanes<>+0(SB)/8, $0x0000000100000000
DATA lanes<>+8(SB)/8, $0x0000000300000002
DATA lanes<>+16(SB)/8, $0x0000000500000004
DATA lanes<>+24(SB)/8, $0x0000000700000006
GLOBL lanes<>(SB), RODATA|NOPTR, $32

// Where x and z of four points lie: six in floats 0 to 7, two in floats 4 to 11.
DATA coordinates<>+0(SB)/8, $0x0605070604030100
GLOBL coordinates<>(SB), RODATA|NOPTR, $8

// INSIDE turns the offsets in Y3 and Y4 into squared distances in Y4 and a
// mask in Y3.
#define INSIDE \
	VMULPS Y3, Y3, Y3 \
	VMULPS Y4, Y4, Y4 \
	VADDPS Y4, Y3, Y4 \
	VCMPPS $0x12, Y2, Y4, Y3

// SQUARES packs and keeps Y4 too, if R14 gives it somewhere to go.
#define SQUARES \
	TESTQ   R14, R14    \
	JZ      3(PC)       \
	VPERMD  Y4, Y12, Y4 \
	VMOVDQU Y4, (R14)(AX*4)

// func withinAVX2(out []uint32, squares []float32, c *Columns, spans []Span, in Circle) (n int)
TEXT ·withinAVX2(SB), NOSPLIT, $0-104
	MOVQ         out_base+0(FP), DI
	MOVQ         squares_base+24(FP), R14
	MOVQ         c+48(FP), AX
	MOVQ         Columns_IDs(AX), R8
	MOVQ         Columns_X(AX), R9
	MOVQ         Columns_Z(AX), R10
	MOVQ         spans_base+56(FP), SI
	MOVQ         spans_len+64(FP), R11
	VBROADCASTSS in_X+80(FP), Y0
	VBROADCASTSS in_Z+84(FP), Y1
	VBROADCASTSS in_R2+88(FP), Y2
	LEAQ         ·packLanes(SB), R12
	XORQ         AX, AX

span:
	DECQ R11
	JS   done
	MOVL Span_From(SI), BX
	MOVL Span_To(SI), CX
	ADDQ $Span__size, SI
	SUBQ BX, CX
	CMPQ CX, $8
	JLE  tail

whole:
	VSUBPS  (R9)(BX*4), Y0, Y3
	VSUBPS  (R10)(BX*4), Y1, Y4
	INSIDE
	PACKING(Y3)
	VPERMD  (R8)(BX*4), Y12, Y5
	VMOVDQU Y5, (DI)(AX*4)
	SQUARES
	ADDQ    DX, AX
	ADDQ    $8, BX
	SUBQ    $8, CX
	CMPQ    CX, $8
	JGT     whole

tail:
	TAIL(CX)
	VMASKMOVPS (R9)(BX*4), Y13, Y3
	VMASKMOVPS (R10)(BX*4), Y13, Y4
	VPMASKMOVD (R8)(BX*4), Y13, Y5
	VSUBPS     Y3, Y0, Y3
	VSUBPS     Y4, Y1, Y4
	INSIDE
	VANDPS     Y13, Y3, Y3
	PACKING(Y3)
	VPERMD     Y5, Y12, Y5
	VMOVDQU    Y5, (DI)(AX*4)
	SQUARES
	ADDQ       DX, AX
	JMP        span

done:
	MOVQ AX, n+96(FP)
	VZEROUPPER
	RET

// func cellsAVX2(out []Cell, points []Point, l Lattice) (lo, hi Cell)
// len(points) is a positive multiple of four.
TEXT ·cellsAVX2(SB), NOSPLIT, $0-80
	MOVQ         out_base+0(FP), DI
	MOVQ         points_base+24(FP), SI
	MOVQ         points_len+32(FP), CX
	LEAQ         l+48(FP), AX
	VPBROADCASTQ Lattice_X(AX), Y0      // x and z, alternating
	VBROADCASTSS Lattice_Width(AX), Y1
	VPMOVZXBD    coordinates<>(SB), Y2
	SPLAT(const_MaxCell, X5, Y5)        // least so far
	SPLAT(-const_MaxCell, X6, Y6)       // greatest so far
	VCVTDQ2PS    Y5, Y3
	VCVTDQ2PS    Y6, Y4

loop:
	VPERMPS    (SI), Y2, Y7
	VPERMPS    16(SI), Y2, Y8
	VBLENDPS   $0xc0, Y8, Y7, Y7
	VSUBPS     Y0, Y7, Y7
	VDIVPS     Y1, Y7, Y7
	VMAXPS     Y4, Y7, Y7        // NaN gives the bound
	VMINPS     Y3, Y7, Y7
	VROUNDPS   $9, Y7, Y7        // down
	VCVTTPS2DQ Y7, Y7
	VMOVDQU    Y7, (DI)
	VPMINSD    Y7, Y5, Y5
	VPMAXSD    Y7, Y6, Y6
	ADDQ       $(4*Point__size), SI
	ADDQ       $(4*Cell__size), DI
	SUBQ       $4, CX
	JNZ        loop

	FOLD(VPMINSD, Y5, X5)
	FOLD(VPMAXSD, Y6, X6)
	VMOVSS X5, lo_X+64(FP)
	VMOVSS X6, hi_X+72(FP)
	VPSRLQ $32, X5, X5
	VPSRLQ $32, X6, X6
	VMOVSS X5, lo_Z+68(FP)
	VMOVSS X6, hi_Z+76(FP)
	VZEROUPPER
	RET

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

// EQUAL sets mask to the lanes in which the two lists agree, offset bytes on.
#define EQUAL(offset, mask) \
	VMOVDQU   offset(SI)(R12*4), Y0     \
	VPCMPEQD  offset(DI)(R13*4), Y0, Y0 \
	VMOVMSKPS Y0, mask

// func alignAVX2(at *alignment, gone, came, before, after []uint32)
// It starts from the beginning, and stops once it is within lookahead of an
// end. It reads up to AlignSlack ids past each list, to no effect.
//
// A step skips up to 32 equal ids and sets aside at most one. Edits fall at
// random, so the step does this without branching on them.
TEXT ·alignAVX2(SB), NOSPLIT, $0-104
	MOVQ before_base+56(FP), SI
	MOVQ after_base+80(FP), DI
	MOVQ before_len+64(FP), R10
	MOVQ after_len+88(FP), R11
	MOVQ gone_base+8(FP), R8
	MOVQ came_base+32(FP), R9
	SUBQ $const_lookahead, R10
	SUBQ $const_lookahead, R11
	XORQ R12, R12              // position in before
	XORQ R13, R13              // position in after

	// The older list is usually cold, and the steps would miss on it one by one.
	XORQ AX, AX

warm:
	PREFETCHT0 64(SI)(AX*4)
	PREFETCHT0 128(SI)(AX*4)
	ADDQ       $32, AX
	CMPQ       AX, R10
	JLT        warm

step:
	EQUAL(0, AX)
	EQUAL(32, BX)
	EQUAL(64, CX)
	EQUAL(96, DX)
	SHLL $8, BX
	SHLL $16, CX
	SHLL $24, DX
	ORL  BX, AX
	ORL  DX, CX
	LEAQ 1(AX)(CX*1), AX // the carry stops at the first mismatch
	BSFQ AX, AX
	ADDQ AX, R12
	ADDQ AX, R13
	CMPQ R12, R10
	JGT  done
	CMPQ R13, R11
	JGT  done

	MOVL  (SI)(R12*4), AX
	MOVL  (DI)(R13*4), CX
	MOVL  4(SI)(R12*4), DX
	XORL  BX, BX
	CMPL  AX, CX
	SETNE BX               // the number of ids to set aside
	XORL  4(DI)(R13*4), AX // zero if after has one extra
	XORL  CX, DX           // zero if before has one extra
	MOVL  R12, (R8)
	MOVL  R13, (R9)
	IMULQ DX, AX
	TESTQ AX, AX
	SETNE AX
	TESTB AX, BX
	JNZ   search

keep:
	XORL    AX, AX
	TESTL   DX, DX
	CMOVLEQ BX, AX
	SUBQ    AX, BX
	ADDQ    AX, R12
	ADDQ    BX, R13
	LEAQ    (R8)(AX*4), R8
	LEAQ    (R9)(BX*4), R9
	JMP     step

search:
	VPBROADCASTD (DI)(R13*4), Y0
	VPCMPEQD     (SI)(R12*4), Y0, Y0
	XORL         DX, DX
	VTESTPS      Y0, Y0
	SETEQ        DX
	JMP          keep

done:
	MOVQ at+0(FP), CX
	SUBQ gone_base+8(FP), R8
	SUBQ came_base+32(FP), R9
	SHRQ $2, R8
	SHRQ $2, R9
	MOVQ R12, alignment_before(CX)
	MOVQ R13, alignment_after(CX)
	MOVQ R8, alignment_gone(CX)
	MOVQ R9, alignment_came(CX)
	VZEROUPPER
	RET

// MATCH gathers into Y1 the lanes of the 32 ids at p that equal Y0.
#define MATCH(p) \
	VPCMPEQD (p), Y0, Y2   \
	VPCMPEQD 32(p), Y0, Y3 \
	VPCMPEQD 64(p), Y0, Y4 \
	VPCMPEQD 96(p), Y0, Y5 \
	VPOR     Y3, Y2, Y2    \
	VPOR     Y5, Y4, Y4    \
	VPOR     Y2, Y1, Y1    \
	VPOR     Y4, Y1, Y1

// func containsAVX2(ids []uint32, id uint32) (found bool)
// There are at least 32 ids. The last 32 may overlap those before them.
TEXT ·containsAVX2(SB), NOSPLIT, $0-33
	MOVQ         ids_base+0(FP), SI
	MOVQ         ids_len+8(FP), CX
	VBROADCASTSS id+24(FP), Y0
	LEAQ         -128(SI)(CX*4), DI
	VPXOR        X1, X1, X1

loop:
	MATCH(SI)
	ADDQ $128, SI
	CMPQ SI, DI
	JLO  loop

	MATCH(DI)
	VTESTPS Y1, Y1
	SETNE   found+32(FP)
	VZEROUPPER
	RET

// SLOTS_BEGIN takes the lattice at AX and the box's corner and size at BX and DX.
// Register 5 gathers the greatest offsets from the corner, unsigned.
#define SLOTS_BEGIN \
	VPBROADCASTQ Lattice_X(AX), Y0     \
	VBROADCASTSS Lattice_Width(AX), Y1 \
	VPBROADCASTQ (BX), Y3              \
	VPBROADCASTQ (DX), Y4              \
	VMOVDQU      lanes<>(SB), Y6       \
	VPADDD       Y6, Y6, Y6            \
	VPXOR        X5, X5, X5

// SLOTS stores the slots of the coordinates in register 7. One that is NaN or
// out of range converts to -2^31, which is outside any box.
#define SLOTS \
	VSUBPS     Y0, Y7, Y7  \
	VDIVPS     Y1, Y7, Y7  \
	VROUNDPS   $9, Y7, Y7  \
	VCVTTPS2DQ Y7, Y7      \
	VPSUBD     Y3, Y7, Y7  \
	VPMAXUD    Y7, Y5, Y5  \
	VPSRLQ     $32, Y7, Y8 \
	VPMULUDQ   Y4, Y8, Y8  \
	VPADDD     Y8, Y7, Y7  \
	VPERMD     Y7, Y6, Y7  \
	VMOVDQU    X7, (DI)    \
	ADDQ       $16, DI

// SLOTS_END sets the zero flag if every offset was less than the size.
#define SLOTS_END \
	VPMAXUD  Y5, Y4, Y4 \
	VPCMPEQD Y5, Y4, Y4 \
	VTESTPS  Y4, Y4     \
	VZEROUPPER

// func slotsAVX2(out []uint32, points []Point, l Lattice, lo, size Cell) (inside bool)
// len(points) is a positive multiple of eight.
TEXT ·slotsAVX2(SB), NOSPLIT, $0-81
	MOVQ out_base+0(FP), DI
	MOVQ points_base+24(FP), SI
	MOVQ points_len+32(FP), CX
	LEAQ l+48(FP), AX
	LEAQ lo+60(FP), BX
	LEAQ size+68(FP), DX
	SLOTS_BEGIN
	VPMOVZXBD coordinates<>(SB), Y2

loop:
	VPERMPS  (SI), Y2, Y7
	VPERMPS  16(SI), Y2, Y8
	VBLENDPS $0xc0, Y8, Y7, Y7
	SLOTS
	ADDQ $(4*Point__size), SI
	SUBQ $4, CX
	JNZ  loop

	SLOTS_END
	SETEQ inside+80(FP)
	RET

// func positionSlotsAVX2(out []uint32, positions []Position, l Lattice, lo, size Cell) (inside bool)
// len(positions) is a positive multiple of eight.
TEXT ·positionSlotsAVX2(SB), NOSPLIT, $0-81
	MOVQ out_base+0(FP), DI
	MOVQ positions_base+24(FP), SI
	MOVQ positions_len+32(FP), CX
	LEAQ l+48(FP), AX
	LEAQ lo+60(FP), BX
	LEAQ size+68(FP), DX
	SLOTS_BEGIN

loop:
	VMOVUPS (SI), Y7
	SLOTS
	ADDQ $(4*8), SI
	SUBQ $4, CX
	JNZ  loop

	SLOTS_END
	SETEQ inside+80(FP)
	RET

// POINT loads the point whose number is offset bytes into the ids, and four
// bytes more. It gives up at a number out of range.
#define POINT(offset, x) \
	MOVL    offset(DI)(AX*4), DX \
	CMPQ    DX, BX               \
	JHS     done                 \
	LEAQ    (DX)(DX*2), DX       \
	VMOVUPS (SI)(DX*4), x

// func fetchAVX2(c *Columns, points []Point) (n int)
// It takes whole groups of four.
TEXT ·fetchAVX2(SB), NOSPLIT, $0-40
	MOVQ c+0(FP), AX
	MOVQ Columns_IDs(AX), DI
	MOVQ (Columns_IDs+8)(AX), CX
	MOVQ Columns_X(AX), R8
	MOVQ Columns_Z(AX), R9
	MOVQ points_base+8(FP), SI
	MOVQ points_len+16(FP), BX
	XORQ AX, AX
	JMP  more

loop:
	POINT(0, X0)
	POINT(4, X1)
	POINT(8, X2)
	POINT(12, X3)
	VUNPCKLPS X1, X0, X4
	VUNPCKLPS X3, X2, X5
	VUNPCKHPS X1, X0, X0
	VUNPCKHPS X3, X2, X2
	VUNPCKLPD X5, X4, X1
	VUNPCKHPD X5, X4, X3
	VUNPCKLPD X2, X0, X0
	VMOVUPS   X1, (R8)(AX*4)
	VMOVUPS   X3, (R9)(AX*4)
	VMOVUPS   X0, (DI)(AX*4)
	ADDQ      $4, AX

more:
	SUBQ $4, CX
	JGE  loop

done:
	MOVQ AX, n+32(FP)
	RET

// PAIR loads the positions whose numbers are offset bytes into the ids and next.
// It gives up at a number out of range.
#define PAIR(offset, x) \
	MOVL    offset(DI)(AX*4), DX      \
	MOVL    (offset+4)(DI)(AX*4), R10 \
	CMPQ    DX, BX                    \
	JHS     done                      \
	CMPQ    R10, BX                   \
	JHS     done                      \
	VMOVQ   (SI)(DX*8), x             \
	VMOVHPS (SI)(R10*8), x, x

// func fetchPositionsAVX2(c *Columns, positions []Position) (n int)
// It takes whole groups of four.
TEXT ·fetchPositionsAVX2(SB), NOSPLIT, $0-40
	MOVQ c+0(FP), AX
	MOVQ Columns_IDs(AX), DI
	MOVQ (Columns_IDs+8)(AX), CX
	MOVQ Columns_X(AX), R8
	MOVQ Columns_Z(AX), R9
	MOVQ positions_base+8(FP), SI
	MOVQ positions_len+16(FP), BX
	XORQ AX, AX
	JMP  more

loop:
	PAIR(0, X0)
	PAIR(8, X1)
	VSHUFPS $0x88, X1, X0, X2
	VSHUFPS $0xdd, X1, X0, X3
	VMOVUPS X2, (R8)(AX*4)
	VMOVUPS X3, (R9)(AX*4)
	ADDQ    $4, AX

more:
	SUBQ $4, CX
	JGE  loop

done:
	MOVQ AX, n+32(FP)
	RET
