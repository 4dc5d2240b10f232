//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SMALL leaves n in every element of y, whose low half is x.
#define SMALL(n, x, y) \
	MOVL         $n, AX; \
	VMOVD        AX, x; \
	VPBROADCASTD x, y

// The frame holds these constants.
#define ONE 0(SP)
#define THREE 32(SP)
#define BITS 64(SP)
#define BIAS 96(SP)
#define ROUND 128(SP)
#define MOST 160(SP)

// TREND reads the lane that BX describes, at the offset DX. It leaves the change in
// Y11, the steps in Y12 and Y13, the line's shortfall in Y6, the line in Y7, the bend
// in Y8, a mask of the lanes that are not moving in Y9, and 32 less the width in Y10.
#define TREND \
	VPBROADCASTD MotionLane_Width(BX), Y10; \
	VMOVDQU      BITS, Y6; \
	VPSUBD       Y10, Y6, Y10; \
	VMOVDQU      (R8)(DX*1), Y11; \
	VMOVDQU      (R9)(DX*1), Y12; \
	VMOVDQU      (R10)(DX*1), Y13; \
	VPSUBD       Y12, Y11, Y11; \
	VPSUBD       Y13, Y12, Y12; \
	VPSUBD       (R11)(DX*1), Y13, Y13; \
	VPSLLVD      Y10, Y11, Y11; \
	VPSLLVD      Y10, Y12, Y12; \
	VPSLLVD      Y10, Y13, Y13; \
	VPSRAVD      Y10, Y11, Y11; \
	VPSRAVD      Y10, Y12, Y12; \
	VPSRAVD      Y10, Y13, Y13; \
	VPBROADCASTD Motion_Slope(SI), Y7; \
	VPBROADCASTD Motion_Newer(SI), Y8; \
	VPBROADCASTD Motion_Older(SI), Y9; \
	VPMULLD      Y12, Y7, Y7; \
	VPMULLD      Y12, Y8, Y8; \
	VPMULLD      Y13, Y9, Y9; \
	VPSUBD       Y9, Y8, Y8; \
	VPSLLD       $12, Y11, Y6; \
	VPSUBD       Y7, Y6, Y6; \
	VPOR         Y12, Y13, Y9; \
	VPCMPEQD     Y15, Y9, Y9

// LOG2 replaces each element of y, from 1 to 2^24, by the place of its top bit.
#define LOG2(y) \
	VCVTDQ2PS y, y; \
	VPSRLD    $23, y, y; \
	VPSUBD    BIAS, y, y

// func packMotionAVX2(out *[MotionBlock]uint64, runs *[MotionBlock]uint32, states *MotionStates, lanes []MotionLane, m *Motion)
//
// Y0 is not zero for an entity that does not qualify. Y15 is zero. CX is the offset of
// a group of eight in a block of codes, and R13 is the end of the lanes.
TEXT ·packMotionAVX2(SB), NOSPLIT, $192-56
	MOVQ   out+0(FP), DI
	MOVQ   runs+8(FP), R12
	MOVQ   states+16(FP), AX
	MOVQ   0(AX), R8
	MOVQ   24(AX), R9
	MOVQ   48(AX), R10
	MOVQ   72(AX), R11
	MOVQ   lanes_len+32(FP), R13
	IMULQ  $MotionLane__size, R13
	ADDQ   lanes_base+24(FP), R13
	MOVQ   m+48(FP), SI
	SMALL(1, X0, Y0)
	VMOVDQU Y0, ONE
	SMALL(3, X0, Y0)
	VMOVDQU Y0, THREE
	SMALL(32, X0, Y0)
	VMOVDQU Y0, BITS
	SMALL(127, X0, Y0)
	VMOVDQU Y0, BIAS
	SMALL(2047, X0, Y0)
	VMOVDQU Y0, ROUND
	SMALL(56, X0, Y0)
	VMOVDQU Y0, MOST
	VPXOR   Y15, Y15, Y15
	XORQ    CX, CX

group:
	VMOVDQU      (R12)(CX*1), Y6
	VPSRLD       $16, Y6, Y7
	VPBLENDW     $0xAA, Y15, Y6, Y6
	VPBROADCASTD Motion_LowRun(SI), Y8
	VPBROADCASTD Motion_HighRun(SI), Y9
	VPCMPGTD     Y6, Y8, Y0
	VPCMPGTD     Y7, Y9, Y7
	VPOR         Y7, Y0, Y0

	// The first pass sums the bends in Y1 and the misses in Y2.
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	MOVQ  lanes_base+24(FP), BX
	MOVQ  CX, DX
	JMP   moresums

sums:
	TREND
	VPAND        Y11, Y9, Y9
	VPOR         Y9, Y0, Y0
	VPABSD       Y11, Y11
	VPABSD       Y12, Y12
	VPABSD       Y13, Y13
	VPBROADCASTD Motion_Limit(SI), Y14
	VPMAXUD      Y12, Y11, Y11
	VPMAXUD      Y14, Y13, Y13
	VPMAXUD      Y13, Y11, Y11
	VPXOR        Y14, Y11, Y11
	VPOR         Y11, Y0, Y0
	VPBROADCASTD MotionLane_Angular(BX), Y14
	VPANDN       Y8, Y14, Y8
	VPSUBD       Y8, Y6, Y6
	VPABSD       Y8, Y8
	VPABSD       Y6, Y6
	VPADDD       Y8, Y1, Y1
	VPADDD       Y6, Y2, Y2
	ADDQ         $MotionLane__size, BX
	ADDQ         $(4*const_MotionBlock), DX

moresums:
	CMPQ BX, R13
	JB   sums

	// From here Y1 is the shared spread, Y2 a mask of the curved, Y3 the count of bits,
	// and Y4 and Y5 the bits.
	VPBROADCASTD Motion_Noise(SI), Y6
	VPCMPGTD     Y6, Y1, Y3
	VPSRAD       $2, Y1, Y6
	VPSUBD       Y6, Y1, Y7
	VPCMPGTD     Y2, Y7, Y2
	VPAND        Y3, Y2, Y2
	VPSRAD       $5, Y1, Y7
	VPBROADCASTD Motion_Loose(SI), Y8
	VPADDD       Y7, Y6, Y6
	VPADDD       Y8, Y6, Y6
	VPSRAD       $3, Y1, Y7
	VPBROADCASTD Motion_Precise(SI), Y8
	VPADDD       Y8, Y7, Y7
	VPBLENDVB    Y2, Y7, Y6, Y1
	VPSRLD       $31, Y3, Y3
	VPSRLD       $31, Y2, Y6
	VPMOVZXDQ    X6, Y4
	VEXTRACTI128 $1, Y6, X6
	VPMOVZXDQ    X6, Y5
	MOVQ         lanes_base+24(FP), BX
	MOVQ         CX, DX
	JMP          morecodes

codes:
	TREND
	CMPL    MotionLane_Angular(BX), $0
	JNE     angular
	VPAND   Y2, Y8, Y8
	VPSUBD  Y8, Y6, Y6
	VMOVDQA Y1, Y7
	JMP     code

angular:
	VPBROADCASTD MotionLane_Least(BX), Y14
	VPABSD       Y7, Y7
	VPABSD       Y8, Y8
	VPADDD       Y8, Y7, Y7
	VPADDD       Y7, Y7, Y11
	VPADDD       Y11, Y7, Y7
	VPSRAD       $3, Y7, Y7
	VPADDD       Y14, Y7, Y7
	VPSRAD       $1, Y8, Y8
	VPSRAD       $3, Y14, Y14
	VPADDD       Y14, Y8, Y8
	VPBLENDVB    Y2, Y8, Y7, Y7

code:
	// The residual goes in Y6, and its order in Y7.
	VPADDD       ROUND, Y6, Y6
	VPSRAD       $12, Y6, Y6
	VPSLLVD      Y10, Y6, Y6
	VPSRAVD      Y10, Y6, Y6
	VPSRAD       $31, Y6, Y8
	VPADDD       Y6, Y6, Y6
	VPXOR        Y8, Y6, Y6
	VMOVDQU      ONE, Y14
	VPSRAD       $11, Y7, Y7
	VPOR         Y14, Y7, Y7
	LOG2(Y7)
	VPBROADCASTD MotionLane_Width(BX), Y8
	VPSUBD       Y14, Y8, Y8
	VPMINSD      Y8, Y7, Y7

	// Its low bits stay in Y6. The steps go in Y10, m in Y8 and z in Y11.
	VPSRLVD Y7, Y6, Y8
	VPSLLVD Y7, Y8, Y10
	VPSUBD  Y10, Y6, Y6
	VPMINUD THREE, Y8, Y10
	VPSUBD  Y10, Y8, Y8
	VPADDD  Y14, Y8, Y8
	VMOVDQA Y8, Y11
	LOG2(Y11)

	// The code goes in Y6, and its length in Y7.
	VPSLLVD  Y11, Y14, Y12
	VPXOR    Y12, Y8, Y8
	VPADDD   Y8, Y8, Y8
	VPOR     Y14, Y8, Y8
	VPADDD   Y11, Y10, Y10
	VPSLLVD  Y10, Y8, Y8
	VPADDD   Y11, Y10, Y10
	VPADDD   Y14, Y10, Y10
	VPSLLVD  Y10, Y6, Y6
	VPOR     Y8, Y6, Y6
	VPADDD   Y10, Y7, Y7
	VPANDN   Y6, Y9, Y6
	VPANDN   Y7, Y9, Y7
	VPCMPGTD BITS, Y7, Y8
	VPOR     Y8, Y0, Y0

	VPMOVZXDQ    X6, Y8
	VPMOVZXDQ    X3, Y9
	VPSLLVQ      Y9, Y8, Y8
	VPOR         Y8, Y4, Y4
	VEXTRACTI128 $1, Y6, X8
	VEXTRACTI128 $1, Y3, X9
	VPMOVZXDQ    X8, Y8
	VPMOVZXDQ    X9, Y9
	VPSLLVQ      Y9, Y8, Y8
	VPOR         Y8, Y5, Y5
	VPADDD       Y7, Y3, Y3
	ADDQ         $MotionLane__size, BX
	ADDQ         $(4*const_MotionBlock), DX

morecodes:
	CMPQ BX, R13
	JB   codes

	VPCMPGTD     MOST, Y3, Y6
	VPOR         Y6, Y0, Y0
	VPCMPEQD     Y15, Y0, Y0
	VPSLLQ       $6, Y4, Y4
	VPSLLQ       $6, Y5, Y5
	VPMOVZXDQ    X3, Y6
	VPMOVSXDQ    X0, Y7
	VPOR         Y6, Y4, Y4
	VPAND        Y7, Y4, Y4
	VEXTRACTI128 $1, Y3, X3
	VEXTRACTI128 $1, Y0, X0
	VPMOVZXDQ    X3, Y6
	VPMOVSXDQ    X0, Y7
	VPOR         Y6, Y5, Y5
	VPAND        Y7, Y5, Y5
	VMOVDQU      Y4, (DI)(CX*2)
	VMOVDQU      Y5, 32(DI)(CX*2)
	ADDQ         $32, CX
	CMPQ         CX, $(4*const_MotionBlock)
	JB           group
	VZEROUPPER
	RET
