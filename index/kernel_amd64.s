//go:build !purego

#include "textflag.h"

#define PAGE_BYTES 2048

// The number of bits in each value of a nibble.
DATA nibbleBits<>+0(SB)/8, $0x0302020102010100
DATA nibbleBits<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleBits<>(SB), RODATA|NOPTR, $16

DATA lowNibble<>+0(SB)/1, $0x0f
GLOBL lowNibble<>(SB), RODATA|NOPTR, $1

// EACH applies a macro to the eight vectors of a 256-byte stripe that starts at R10.
#define EACH(op) \
	op(0, Y0); op(32, Y1); op(64, Y2); op(96, Y3); \
	op(128, Y4); op(160, Y5); op(192, Y6); op(224, Y7)

#define LOAD(at, y)   VMOVDQU at(R10), y
#define STORE(at, y)  VMOVDQU y, at(R10)
#define AND(at, y)    VPAND at(R10), y, y
#define ANDNOT(at, y) VMOVDQU at(R10), Y8; VPANDN y, Y8, y
#define OR(at, y)     VPOR at(R10), y, y

// ADD3 adds three vectors bit by bit, leaving the ones in a and the twos in b.
#define ADD3(a, b, c) \
	VPXOR a, b, Y8; VPAND a, b, b; VPXOR Y8, c, a; VPAND Y8, c, c; VPOR b, c, b

// TALLY adds the number of bits in each byte of y to the bytes of Y9.
#define TALLY(y) \
	VPSRLW $4, y, Y8; VPAND Y14, y, y; VPAND Y14, Y8, Y8; \
	VPSHUFB y, Y13, y; VPSHUFB Y8, Y13, Y8; VPADDB y, Y9, Y9; VPADDB Y8, Y9, Y9

// func intersectAVX2(dst *page, all, none []*page) int
TEXT ·intersectAVX2(SB), NOSPLIT, $0-64
	MOVQ dst+0(FP), DI
	MOVQ all_base+8(FP), SI
	MOVQ all_len+16(FP), R8
	MOVQ none_base+32(FP), DX
	MOVQ none_len+40(FP), R9
	VBROADCASTI128 nibbleBits<>(SB), Y13
	VPBROADCASTB lowNibble<>(SB), Y14
	VPXOR Y10, Y10, Y10 // zero
	VPXOR Y11, Y11, Y11 // the count, in four lanes
	XORQ AX, AX         // offset of the stripe

stripe:
	MOVQ (SI), R10
	ADDQ AX, R10
	EACH(LOAD)
	MOVQ $1, CX

nextAll:
	CMPQ CX, R8
	JGE  subtract
	MOVQ (SI)(CX*8), R10
	ADDQ AX, R10
	EACH(AND)
	INCQ CX
	JMP  nextAll

subtract:
	XORQ CX, CX

nextNone:
	CMPQ CX, R9
	JGE  store
	MOVQ (DX)(CX*8), R10
	ADDQ AX, R10
	EACH(ANDNOT)
	INCQ CX
	JMP  nextNone

store:
	TESTQ DI, DI
	JZ    count
	LEAQ  (DI)(AX*1), R10
	EACH(STORE)

count:
	// Carry-save adders leave four vectors to tally instead of eight:
	// fours in Y3, twos in Y1, ones in Y0 and Y7. A byte's total is at most 64.
	ADD3(Y0, Y1, Y2)
	ADD3(Y0, Y3, Y4)
	ADD3(Y0, Y5, Y6)
	ADD3(Y1, Y3, Y5)
	VPXOR Y9, Y9, Y9
	TALLY(Y3)
	VPADDB Y9, Y9, Y9
	TALLY(Y1)
	VPADDB Y9, Y9, Y9
	TALLY(Y0)
	TALLY(Y7)
	VPSADBW Y10, Y9, Y9
	VPADDQ  Y9, Y11, Y11

	ADDQ $256, AX
	CMPQ AX, $PAGE_BYTES
	JLT  stripe

	VEXTRACTI128 $1, Y11, X0
	VPADDQ  X0, X11, X0
	VPSRLDQ $8, X0, X1
	VPADDQ  X1, X0, X0
	VMOVQ   X0, AX
	VZEROUPPER
	MOVQ AX, ret+56(FP)
	RET

// func uniteAVX2(dst, src *page)
TEXT ·uniteAVX2(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	XORQ AX, AX

stripe:
	LEAQ (SI)(AX*1), R10
	EACH(LOAD)
	LEAQ (DI)(AX*1), R10
	EACH(OR)
	EACH(STORE)
	ADDQ $256, AX
	CMPQ AX, $PAGE_BYTES
	JLT  stripe
	VZEROUPPER
	RET

// ZEROS shifts into the top of AX one bit for each zero word of a vector.
#define ZEROS(at, y) VPCMPEQQ at(R10), Y10, y; VMOVMSKPD y, BX; ORL BX, AX; RORL $4, AX

// func occupiedAVX2(mask *wordMask, p *page)
TEXT ·occupiedAVX2(SB), NOSPLIT, $0-16
	MOVQ  mask+0(FP), DI
	MOVQ  p+8(FP), R10
	LEAQ  PAGE_BYTES(R10), SI
	VPXOR Y10, Y10, Y10

stripe:
	XORL AX, AX
	EACH(ZEROS)
	NOTL AX
	MOVL AX, (DI)
	ADDQ $4, DI
	ADDQ $256, R10
	CMPQ R10, SI
	JNE  stripe
	VZEROUPPER
	RET

// func mark(pages []*page, rows []uint32) (hits uint64)
//
// This is scalar on purpose: AVX2's gathers are slower than it on processors patched against Downfall.
TEXT ·mark(SB), NOSPLIT, $0-56
	MOVQ pages_base+0(FP), DI
	MOVQ pages_len+8(FP), R8
	MOVQ rows_base+24(FP), SI
	MOVQ rows_len+32(FP), CX
	XORL AX, AX
	SUBQ $1, CX
	JLT  done

	PCALIGN $32

row:
	MOVL    (SI)(CX*4), R9
	MOVL    R9, DX
	SHRL    $6, DX
	MOVBLZX DL, BX // its word in the page
	SHRL    $8, DX // its page
	CMPQ    DX, R8
	JCC     shift  // past the last page; the carry is clear
	MOVQ    (DI)(DX*8), DX
	MOVQ    (DX)(BX*8), DX
	BTQ     R9, DX

shift:
	ADCQ AX, AX
	SUBQ $1, CX
	JGE  row

done:
	MOVQ AX, hits+48(FP)
	RET
