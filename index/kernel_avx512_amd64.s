//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define PAGE_BYTES 2048
#define STRIPE_BYTES 256

// HALF applies a macro to four vectors, which are the 256 bytes from R10.
#define HALF(op) op(0, Z0); op(64, Z1); op(128, Z2); op(192, Z3)

// BOTH does the same for eight.
#define BOTH(op) HALF(op); op(256, Z4); op(320, Z5); op(384, Z6); op(448, Z7)

#define LOAD(at, z)  VMOVDQU64 at(R10), z
#define STORE(at, z) VMOVDQU64 z, at(R10)
#define AND(at, z)   VPANDQ at(R10), z, z
#define OR(at, z)    VPORQ at(R10), z, z

// ANDNOT takes from z the bits at R10. 0x50 is the truth table of "the first and not the third".
#define ANDNOT(at, z) VPTERNLOGQ $0x50, at(R10), z, z

// FROM replaces z with the bits at R10 that it lacks.
#define FROM(at, z) VPANDNQ at(R10), z, z

// COUNT adds the set bits of z to the lanes of Z8.
#define COUNT(at, z) VPOPCNTQ z, z; VPADDQ z, Z8, Z8

// END_COUNT puts the sum of those lanes in AX.
#define END_COUNT \
	VEXTRACTI64X4 $1, Z8, Y0; VPADDQ Y0, Y8, Y0; VEXTRACTI128 $1, Y0, X1; VPADDQ X1, X0, X0; \
	VPSRLDQ $8, X0, X1; VPADDQ X1, X0, X0; VMOVQ X0, AX; VZEROUPPER

// func intersectAVX512(dst *page, all, none []*page) int
TEXT ·intersectAVX512(SB), NOSPLIT, $0-64
	MOVQ   dst+0(FP), DI
	MOVQ   all_base+8(FP), SI
	MOVQ   all_len+16(FP), R8
	MOVQ   none_base+32(FP), DX
	MOVQ   none_len+40(FP), R9
	VPXORQ Z8, Z8, Z8
	XORQ   AX, AX // offset of the eight vectors

stretch:
	MOVQ (SI), R10
	ADDQ AX, R10
	BOTH(LOAD)
	MOVQ $1, CX

nextAll:
	CMPQ CX, R8
	JGE  subtract
	MOVQ (SI)(CX*8), R10
	ADDQ AX, R10
	BOTH(AND)
	INCQ CX
	JMP  nextAll

subtract:
	XORQ CX, CX

nextNone:
	CMPQ CX, R9
	JGE  store
	MOVQ (DX)(CX*8), R10
	ADDQ AX, R10
	BOTH(ANDNOT)
	INCQ CX
	JMP  nextNone

store:
	TESTQ DI, DI
	JZ    count
	LEAQ  (DI)(AX*1), R10
	BOTH(STORE)

count:
	BOTH(COUNT)
	ADDQ $512, AX
	CMPQ AX, $PAGE_BYTES
	JLT  stretch

	END_COUNT
	MOVQ AX, ret+56(FP)
	RET

// func compareAVX512(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int
TEXT ·compareAVX512(SB), NOSPLIT, $0-56
	MOVQ   dst+0(FP), DI
	MOVQ   src+8(FP), SI
	MOVQ   stripes+16(FP), DX
	MOVQ   number+24(FP), R8
	BSFQ   R8, R9 // the number's lowest bit
	VPXORQ Z8, Z8, Z8
	XORQ   AX, AX // offset of the stripe

stripe:
	MOVQ   R9, CX
	IMUL3Q $STRIPE_BYTES, R9, R10
	ADDQ   (DX), R10
	HALF(LOAD)

nextBit:
	INCQ CX
	CMPQ CX, width+32(FP)
	JEQ  keep
	ADDQ $STRIPE_BYTES, R10
	BTQ  CX, R8
	JCC  zeroBit
	HALF(AND)
	JMP  nextBit

zeroBit:
	HALF(OR)
	JMP nextBit

keep:
	LEAQ (SI)(AX*1), R10
	CMPB atLeast+40(FP), $0
	JEQ  below
	HALF(AND)
	JMP  store

below:
	HALF(FROM)

store:
	TESTQ DI, DI
	JZ    count
	LEAQ  (DI)(AX*1), R10
	HALF(STORE)

count:
	HALF(COUNT)
	ADDQ $8, DX
	ADDQ $STRIPE_BYTES, AX
	CMPQ AX, $PAGE_BYTES
	JLT  stripe

	END_COUNT
	MOVQ AX, ret+48(FP)
	RET

// NONZERO shifts into the top of AX one bit for each word of a vector that is not zero.
#define NONZERO(at, z) LOAD(at, z); VPTESTMQ z, z, K1; KMOVW K1, BX; ORQ BX, AX; RORQ $8, AX

// func nonzeroWordsAVX512(mask *wordMask, p *page)
TEXT ·nonzeroWordsAVX512(SB), NOSPLIT, $0-16
	MOVQ mask+0(FP), DI
	MOVQ p+8(FP), R10
	LEAQ PAGE_BYTES(R10), SI

stretch:
	XORL AX, AX
	BOTH(NONZERO)
	MOVQ AX, (DI)
	ADDQ $8, DI
	ADDQ $512, R10
	CMPQ R10, SI
	JNE  stretch
	VZEROUPPER
	RET
