//go:build !purego

#include "avx512_amd64.h"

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
