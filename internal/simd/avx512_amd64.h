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
