//go:build !purego

#include "go_asm.h"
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

// TALLY adds the number of set bits in each byte of y to the bytes of Y9.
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

// func nonzeroWordsAVX2(mask *wordMask, p *page)
TEXT ·nonzeroWordsAVX2(SB), NOSPLIT, $0-16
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

// func probe(pages []*page, rows []uint32) (hits uint64)
//
// This is scalar on purpose: AVX2's gathers are slower than it on processors patched against Downfall.
TEXT ·probe(SB), NOSPLIT, $0-56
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

// NEXT_ROW writes the row of the lowest bit of the word in AX, which starts at row BX, and clears
// that bit. Once the word is empty it writes garbage, which later rows replace.
#define NEXT_ROW(at) TZCNTQ AX, R12; ADDL BX, R12; MOVL R12, at(DI); BLSRQ AX, AX

// BYTE_ROWS writes the rows of the lowest byte of AX, which starts at the row in each lane of Y0.
#define BYTE_ROWS \
	MOVBLZX AL, R12; SHRQ $8, AX; VPMOVZXBD (R13)(R12*8), Y2; VPADDD Y0, Y2, Y2; VPADDD Y1, Y0, Y0; \
	VMOVDQU Y2, (DI); POPCNTL R12, R12; LEAQ (DI)(R12*4), DI

// func expandAVX2(dst []uint32, p *page, mask *wordMask, base uint32) (count int)
//
// A loop over each word's bits would end with a branch that cannot be predicted, so the code writes
// 4 or 8 rows whether or not the word has that many, and expands a word with more a byte at a time.
TEXT ·expandAVX2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R11
	LEAQ (DI)(R11*4), R11
	MOVQ p+24(FP), SI
	MOVQ mask+32(FP), R8
	MOVL base+40(FP), R9
	LEAQ PAGE_BYTES(SI), R10
	LEAQ ·bitPositions(SB), R13
	MOVL $8, AX
	VMOVD AX, X1
	VPBROADCASTD X1, Y1

marks:
	MOVQ  (R8), DX
	TESTQ DX, DX
	JZ    nextMarks

word:
	TZCNTQ  DX, BX
	MOVQ    (SI)(BX*8), AX
	SHLL    $6, BX
	ADDL    R9, BX
	POPCNTQ AX, CX
	LEAQ    (const_expandSlack*4)(DI)(CX*4), R12
	CMPQ    R12, R11
	JHI     done // out of room; stopping short beats writing beyond it
	CMPQ    CX, $8
	JGT     manyBits
	NEXT_ROW(0); NEXT_ROW(4); NEXT_ROW(8); NEXT_ROW(12)
	CMPQ    CX, $4
	JLE     written
	NEXT_ROW(16); NEXT_ROW(20); NEXT_ROW(24); NEXT_ROW(28)

written:
	LEAQ (DI)(CX*4), DI

nextWord:
	BLSRQ DX, DX
	JNZ   word

nextMarks:
	ADDQ $8, R8
	ADDL $(64*64), R9
	ADDQ $(64*8), SI
	CMPQ SI, R10
	JNE  marks

done:
	VZEROUPPER
	SUBQ dst_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, count+48(FP)
	RET

manyBits:
	VMOVD BX, X0
	VPBROADCASTD X0, Y0
	BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS
	JMP  nextWord

// func compressAVX2(dst, rows []uint32, hits uint64) (count int)
TEXT ·compressAVX2(SB), NOSPLIT, $0-64
	MOVQ    dst_base+0(FP), DI
	MOVQ    rows_base+24(FP), SI
	MOVQ    rows_len+32(FP), CX
	MOVQ    hits+48(FP), AX
	POPCNTQ AX, DX
	MOVQ    DX, count+56(FP)
	CMPQ    DX, $4
	JLE     rest
	SHRQ    $3, CX
	JZ      rest
	LEAQ    ·bitPositions(SB), R13

eight:
	MOVBLZX   AL, BX
	SHRQ      $8, AX
	VPMOVZXBD (R13)(BX*8), Y0
	VPERMD    (SI), Y0, Y0
	VMOVDQU   Y0, (DI)
	POPCNTL   BX, BX
	LEAQ      (DI)(BX*4), DI
	ADDQ      $32, SI
	DECQ      CX
	JNZ       eight
	VZEROUPPER

rest:
	TESTQ AX, AX
	JZ    done

one:
	TZCNTQ AX, BX
	MOVL   (SI)(BX*4), BX
	MOVL   BX, (DI)
	ADDQ   $4, DI
	BLSRQ  AX, AX
	JNZ    one

done:
	RET

// func gatherBMI2(dst []uint64, branches []*branch[frame], rows []uint32)
//
// From the top, a row's bits select its branch, its leaf (6 bits), its frame (5) and its slot (9).
// The code relies on the leaves being the first field of a branch, and the frames the first of a leaf.
TEXT ·gatherBMI2(SB), NOSPLIT, $0-72
	MOVQ  dst_base+0(FP), DI
	MOVQ  branches_base+24(FP), R8
	MOVQ  branches_len+32(FP), R9
	MOVQ  rows_base+48(FP), SI
	MOVQ  rows_len+56(FP), R10
	XORL  CX, CX
	TESTQ R10, R10
	JZ    done

	PCALIGN $32

row:
	MOVL    (SI)(CX*4), AX
	MOVL    AX, BX
	SHRL    $20, BX
	CMPQ    BX, R9
	JCC     unwritten
	MOVQ    (R8)(BX*8), DX
	RORXL   $14, AX, BX
	ANDL    $(const_branchLeaves-1), BX
	MOVQ    (DX)(BX*8), DX
	TESTQ   DX, DX
	JZ      unwritten
	RORXL   $9, AX, BX
	ANDL    $(const_leafItems-1), BX
	IMUL3L  $frame__size, BX, BX
	ADDQ    BX, DX
	MOVBLZX frame_width(DX), R11
	MOVQ    frame_packed(DX), R12
	TESTL   R11, R11
	CMOVQEQ DX, R12 // there are no bits to read, but the address must be good
	ANDL    $(const_frameRows-1), AX
	IMULL   R11, AX
	MOVL    AX, BX
	SHRL    $3, BX
	ANDL    $7, AX
	SHRXQ   AX, (R12)(BX*1), AX
	BZHIQ   R11, AX, AX
	ADDQ    frame_base(DX), AX

store:
	MOVQ AX, (DI)(CX*8)
	INCQ CX
	CMPQ CX, R10
	JNE  row

done:
	RET

unwritten:
	XORL AX, AX
	JMP  store

// func tallyAVX2(counts []int32, f *frame, words *[frameWords]uint64) (fitted bool)
//
// The code first lists the selected slots on its stack, so that one loop counts them all. It stops
// and returns false at an offset that lies beyond counts.
TEXT ·tallyAVX2(SB), 0, $2080-41
	MOVQ  words+32(FP), R9
	LEAQ  (const_frameWords*8)(R9), R11
	LEAQ  ·bitPositions(SB), R13
	MOVQ  SP, DI
	VPXOR Y0, Y0, Y0
	MOVL  $8, AX
	VMOVD AX, X1
	VPBROADCASTD X1, Y1
	VPSLLD $3, Y1, Y3

word:
	MOVQ   (R9), AX
	TESTQ  AX, AX
	JZ     empty
	BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS; BYTE_ROWS
	JMP    nextWord

empty:
	VPADDD Y3, Y0, Y0

nextWord:
	ADDQ $8, R9
	CMPQ R9, R11
	JNE  word
	VZEROUPPER

	MOVQ    counts_base+0(FP), DX
	MOVQ    counts_len+8(FP), R8
	MOVQ    f+24(FP), AX
	MOVQ    frame_packed(AX), SI
	MOVBLZX frame_width(AX), R10
	MOVQ    SP, R9
	CMPQ    R9, DI
	JEQ     done

	PCALIGN $32

slot:
	MOVL  (R9), AX
	IMULL R10, AX
	MOVL  AX, BX
	SHRL  $3, BX
	ANDL  $7, AX
	SHRXQ AX, (SI)(BX*1), AX
	BZHIQ R10, AX, AX
	CMPQ  AX, R8
	JCC   done
	INCL  (DX)(AX*4)
	ADDQ  $4, R9
	CMPQ  R9, DI
	JNE   slot

done:
	CMPQ  R9, DI
	SETEQ fitted+40(FP)
	RET

// func lastCandidateAVX2(text, needle string) (at int)
TEXT ·lastCandidateAVX2(SB), NOSPLIT, $0-40
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), CX
	MOVQ needle_base+16(FP), DI
	MOVQ needle_len+24(FP), DX
	MOVQ DX, BX
	SHRQ $1, BX // the middle byte
	DECQ DX     // the last
	SUBQ DX, CX // how many indexes the needle could start at
	VPBROADCASTB (DI), Y0
	VPBROADCASTB (DI)(BX*1), Y1
	VPBROADCASTB (DI)(DX*1), Y2

window:
	LEAQ      -32(SI)(CX*1), R8
	VPCMPEQB  (R8), Y0, Y3
	VPCMPEQB  (R8)(BX*1), Y1, Y4
	VPCMPEQB  (R8)(DX*1), Y2, Y5
	VPAND     Y3, Y4, Y3
	VPAND     Y3, Y5, Y3
	VPMOVMSKB Y3, AX
	TESTL     AX, AX
	JNZ       found
	SUBQ      $32, CX
	JGT       window
	MOVQ      $-1, AX
	JMP       done

found:
	BSRL AX, AX
	LEAQ -32(CX)(AX*1), AX

done:
	VZEROUPPER
	MOVQ AX, at+32(FP)
	RET
