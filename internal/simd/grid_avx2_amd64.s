//go:build !purego

#include "avx2_amd64.h"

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
