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
