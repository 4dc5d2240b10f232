//go:build !purego

#include "avx2_amd64.h"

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
