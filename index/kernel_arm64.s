//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define PAGE_BYTES 2048
#define STRIPE_BYTES 256

// EACH applies a macro to the sixteen vectors of a 256-byte stripe, four at a time. Each macro moves R10
// past the 64 bytes that it reads or writes.
#define EACH(op) op(V0, V1, V2, V3); op(V4, V5, V6, V7); op(V8, V9, V10, V11); op(V12, V13, V14, V15)

#define LOAD(a, b, c, d)  VLD1.P 64(R10), [a.B16, b.B16, c.B16, d.B16]
#define STORE(a, b, c, d) VST1.P [a.B16, b.B16, c.B16, d.B16], 64(R10)

#define AND(a, b, c, d) \
	LOAD(V16, V17, V18, V19); \
	VAND V16.B16, a.B16, a.B16; VAND V17.B16, b.B16, b.B16; VAND V18.B16, c.B16, c.B16; VAND V19.B16, d.B16, d.B16

#define OR(a, b, c, d) \
	LOAD(V16, V17, V18, V19); \
	VORR V16.B16, a.B16, a.B16; VORR V17.B16, b.B16, b.B16; VORR V18.B16, c.B16, c.B16; VORR V19.B16, d.B16, d.B16

// ANDNOT copies in the zeros of V30 wherever the memory has a bit.
#define ANDNOT(a, b, c, d) \
	LOAD(V16, V17, V18, V19); \
	VBIT V16.B16, V30.B16, a.B16; VBIT V17.B16, V30.B16, b.B16; VBIT V18.B16, V30.B16, c.B16; VBIT V19.B16, V30.B16, d.B16

// FROM replaces each vector with the bits in memory that it lacks.
#define FROM(a, b, c, d) \
	LOAD(V16, V17, V18, V19); \
	VBSL V16.B16, V30.B16, a.B16; VBSL V17.B16, V30.B16, b.B16; VBSL V18.B16, V30.B16, c.B16; VBSL V19.B16, V30.B16, d.B16

// TALLY leaves in each byte of a the set bits of that byte of all four vectors.
#define TALLY(a, b, c, d) \
	VCNT a.B16, a.B16; VCNT b.B16, b.B16; VCNT c.B16, c.B16; VCNT d.B16, d.B16; \
	VADD b.B16, a.B16, a.B16; VADD d.B16, c.B16, c.B16; VADD c.B16, a.B16, a.B16

// START_COUNT clears V30, and V31, whose lanes hold the count.
#define START_COUNT VEOR V30.B16, V30.B16, V30.B16; VEOR V31.B16, V31.B16, V31.B16

// COUNT adds the set bits of the stripe to the count, and spoils its vectors. A byte's total is at most 128.
#define COUNT \
	EACH(TALLY); \
	VADD V4.B16, V0.B16, V0.B16; VADD V12.B16, V8.B16, V8.B16; VADD V8.B16, V0.B16, V0.B16; \
	VUADDW V0.B8, V31.H8, V31.H8; VUADDW2 V0.B16, V31.H8, V31.H8

// END_COUNT puts the count of one page in R0.
#define END_COUNT VUADDLV V31.H8, V0; VMOV V0.S[0], R0

// func intersectNEON(dst *page, all, none []*page) int
TEXT ·intersectNEON(SB), NOSPLIT, $0-64
	MOVD dst+0(FP), R1
	MOVD all_base+8(FP), R2
	MOVD all_len+16(FP), R3
	MOVD none_base+32(FP), R4
	MOVD none_len+40(FP), R5
	START_COUNT
	MOVD $0, R0 // offset of the stripe

stripe:
	MOVD (R2), R10
	ADD  R0, R10
	EACH(LOAD)
	MOVD $1, R6

nextAll:
	CMP  R3, R6
	BGE  subtract
	MOVD (R2)(R6<<3), R10
	ADD  R0, R10
	EACH(AND)
	ADD  $1, R6
	B    nextAll

subtract:
	MOVD $0, R6

nextNone:
	CMP  R5, R6
	BGE  store
	MOVD (R4)(R6<<3), R10
	ADD  R0, R10
	EACH(ANDNOT)
	ADD  $1, R6
	B    nextNone

store:
	CBZ R1, count
	ADD R0, R1, R10
	EACH(STORE)

count:
	COUNT
	ADD $STRIPE_BYTES, R0
	CMP $PAGE_BYTES, R0
	BLT stripe

	END_COUNT
	MOVD R0, ret+56(FP)
	RET

// func compareNEON(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int
TEXT ·compareNEON(SB), NOSPLIT, $0-56
	MOVD  dst+0(FP), R1
	MOVD  src+8(FP), R2
	MOVD  stripes+16(FP), R3
	MOVD  number+24(FP), R4
	MOVD  width+32(FP), R5
	MOVBU atLeast+40(FP), R7
	RBIT  R4, R8
	CLZ   R8, R8 // the number's lowest bit
	START_COUNT
	MOVD  $0, R0 // offset of the stripe

stripe:
	MOVD.P 8(R3), R10
	ADD    R8<<8, R10 // A slice has 256 bytes.
	EACH(LOAD)
	MOVD   R8, R6

nextBit:
	ADD $1, R6
	CMP R5, R6
	BEQ keep
	LSR R6, R4, R9
	TBZ $0, R9, zeroBit
	EACH(AND)
	B   nextBit

zeroBit:
	EACH(OR)
	B nextBit

keep:
	ADD R0, R2, R10
	CBZ R7, below
	EACH(AND)
	B   store

below:
	EACH(FROM)

store:
	CBZ R1, count
	ADD R0, R1, R10
	EACH(STORE)

count:
	COUNT
	ADD $STRIPE_BYTES, R0
	CMP $PAGE_BYTES, R0
	BLT stripe

	END_COUNT
	MOVD R0, ret+48(FP)
	RET

// func uniteNEON(dst, src *page)
TEXT ·uniteNEON(SB), NOSPLIT, $0-16
	MOVD dst+0(FP), R1
	MOVD src+8(FP), R2
	MOVD $0, R0

stripe:
	ADD R0, R2, R10
	EACH(LOAD)
	ADD R0, R1, R10
	EACH(OR)
	ADD R0, R1, R10
	EACH(STORE)
	ADD $STRIPE_BYTES, R0
	CMP $PAGE_BYTES, R0
	BLT stripe
	RET

// NONZERO leaves in a eight lanes of 16 bits: all ones for each word of the four vectors that is not zero.
#define NONZERO(a, b, c, d) \
	LOAD(a, b, c, d); \
	VCMTST a.D2, a.D2, a.D2; VCMTST b.D2, b.D2, b.D2; VCMTST c.D2, c.D2, c.D2; VCMTST d.D2, d.D2, d.D2; \
	VUZP1 b.S4, a.S4, a.S4; VUZP1 d.S4, c.S4, c.S4; VUZP1 c.H8, a.H8, a.H8

// func nonzeroWordsNEON(mask *wordMask, p *page)
TEXT ·nonzeroWordsNEON(SB), NOSPLIT, $0-16
	MOVD mask+0(FP), R1
	MOVD p+8(FP), R10
	ADD  $PAGE_BYTES, R10, R2
	MOVD $0x8040201008040201, R0 // each word's bit in its byte of the mask
	VDUP R0, V31.D2

stripe:
	EACH(NONZERO)
	VUZP1 V4.B16, V0.B16, V0.B16
	VUZP1 V12.B16, V8.B16, V8.B16
	VAND  V31.B16, V0.B16, V0.B16
	VAND  V31.B16, V8.B16, V8.B16

	// Three rounds of adding neighbours turn each eight bytes into one.
	VADDP  V8.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	VADDP  V0.B16, V0.B16, V0.B16
	VMOV   V0.S[0], R0
	MOVW.P R0, 4(R1)
	CMP    R2, R10
	BNE    stripe
	RET
