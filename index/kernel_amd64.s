//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define PAGE_BYTES 2048
#define STRIPE_BYTES 256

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

// ADD3 adds three vectors bit by bit, leaving the ones in a and the twos in b. The new a waits on the old
// for only one instruction.
#define ADD3(a, b, c) \
	VPXOR b, c, Y8; VPAND b, c, b; VPAND a, Y8, c; VPXOR a, Y8, a; VPOR b, c, b

// TALLY adds the number of set bits in each byte of y to the bytes of Y9.
#define TALLY(y) \
	VPSRLW $4, y, Y8; VPAND Y14, y, y; VPAND Y14, Y8, Y8; \
	VPSHUFB y, Y13, y; VPSHUFB Y8, Y13, Y8; VPADDB y, Y9, Y9; VPADDB Y8, Y9, Y9

// Bits are counted by carry-save adders, which leave one vector to tally for each eight. Y10, Y11 and Y12
// hold the ones, twos and fours that are left over. The bytes of Y9 count the eights, at most 64 each.
#define START_COUNT \
	VBROADCASTI128 nibbleBits<>(SB), Y13; VPBROADCASTB lowNibble<>(SB), Y14; \
	VPXOR Y9, Y9, Y9; VPXOR Y10, Y10, Y10; VPXOR Y11, Y11, Y11; VPXOR Y12, Y12, Y12

// COUNT adds the set bits of Y0 to Y7 to the count, and spoils them.
#define COUNT \
	ADD3(Y10, Y0, Y1); ADD3(Y10, Y2, Y3); ADD3(Y11, Y0, Y2); \
	ADD3(Y10, Y4, Y5); ADD3(Y10, Y6, Y7); ADD3(Y11, Y4, Y6); \
	ADD3(Y12, Y0, Y4); TALLY(Y0)

// END_COUNT puts the count of one page in AX.
#define END_COUNT \
	VPXOR Y1, Y1, Y1; VPSADBW Y1, Y9, Y0; VPSLLQ $3, Y0, Y0; VPXOR Y9, Y9, Y9; \
	TALLY(Y12); VPADDB Y9, Y9, Y9; TALLY(Y11); VPADDB Y9, Y9, Y9; TALLY(Y10); \
	VPSADBW Y1, Y9, Y9; VPADDQ Y9, Y0, Y0; \
	VEXTRACTI128 $1, Y0, X1; VPADDQ X1, X0, X0; VPSRLDQ $8, X0, X1; VPADDQ X1, X0, X0; \
	VMOVQ X0, AX; VZEROUPPER

// func intersectAVX2(dst *page, all, none []*page) int
TEXT ·intersectAVX2(SB), NOSPLIT, $0-64
	MOVQ dst+0(FP), DI
	MOVQ all_base+8(FP), SI
	MOVQ all_len+16(FP), R8
	MOVQ none_base+32(FP), DX
	MOVQ none_len+40(FP), R9
	START_COUNT
	XORQ AX, AX // offset of the stripe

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
	COUNT
	ADDQ $STRIPE_BYTES, AX
	CMPQ AX, $PAGE_BYTES
	JLT  stripe

	END_COUNT
	MOVQ AX, ret+56(FP)
	RET

// FROM replaces y with the bits at R10 that it lacks.
#define FROM(at, y) VPANDN at(R10), y, y

// func compareAVX2(dst, src *page, stripes *[pageStripes]*stripe, number, width int, atLeast bool) int
TEXT ·compareAVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stripes+16(FP), DX
	MOVQ number+24(FP), R8
	BSFQ R8, R9 // the number's lowest bit
	START_COUNT
	XORQ AX, AX // offset of the stripe

stripe:
	MOVQ   R9, CX
	IMUL3Q $STRIPE_BYTES, R9, R10
	ADDQ   (DX), R10
	EACH(LOAD)

nextBit:
	INCQ CX
	CMPQ CX, width+32(FP)
	JEQ  keep
	ADDQ $STRIPE_BYTES, R10
	BTQ  CX, R8
	JCC  zeroBit
	EACH(AND)
	JMP  nextBit

zeroBit:
	EACH(OR)
	JMP nextBit

keep:
	LEAQ (SI)(AX*1), R10
	CMPB atLeast+40(FP), $0
	JEQ  below
	EACH(AND)
	JMP  store

below:
	EACH(FROM)

store:
	TESTQ DI, DI
	JZ    count
	LEAQ  (DI)(AX*1), R10
	EACH(STORE)

count:
	COUNT
	ADDQ $8, DX
	ADDQ $STRIPE_BYTES, AX
	CMPQ AX, $PAGE_BYTES
	JLT  stripe

	END_COUNT
	MOVQ AX, ret+48(FP)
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

#define ZEROS(at, y) VPCMPEQQ at(R10), Y10, y

// Packing works within each half of a vector, so it leaves the bytes of 32 words in pairs, with the even
// pairs in the low half. After the middle quarters are swapped, this puts each half in order.
DATA wordOrder<>+0(SB)/8, $0x0b0a030209080100
DATA wordOrder<>+8(SB)/8, $0x0f0e07060d0c0504
GLOBL wordOrder<>(SB), RODATA|NOPTR, $16

// func nonzeroWordsAVX2(mask *wordMask, p *page)
TEXT ·nonzeroWordsAVX2(SB), NOSPLIT, $0-16
	MOVQ  mask+0(FP), DI
	MOVQ  p+8(FP), R10
	LEAQ  PAGE_BYTES(R10), SI
	VPXOR Y10, Y10, Y10
	VBROADCASTI128 wordOrder<>(SB), Y11

stripe:
	EACH(ZEROS)
	VPACKSSDW Y1, Y0, Y0
	VPACKSSDW Y3, Y2, Y2
	VPACKSSDW Y5, Y4, Y4
	VPACKSSDW Y7, Y6, Y6
	VPACKSSDW Y2, Y0, Y0
	VPACKSSDW Y6, Y4, Y4
	VPACKSSWB Y4, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0
	VPSHUFB   Y11, Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL AX
	MOVL AX, (DI)
	ADDQ $4, DI
	ADDQ $STRIPE_BYTES, R10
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

// COUNT_ROW adds to a register the bit of the row at an offset from SI, which lies in the page at DX.
#define COUNT_ROW(at, sum) MOVL at(SI), R9; RORXL $6, R9, BX; MOVBLZX BL, BX; MOVQ (DX)(BX*8), BX; BTQ R9, BX; ADCQ $0, sum

// func countAscendingBMI2(pages []*page, rows []uint32) (count int)
//
// Four rows at a time are tested against one page, for as long as the last of them lies in it.
TEXT ·countAscendingBMI2(SB), NOSPLIT, $0-56
	MOVQ pages_base+0(FP), DI
	MOVQ pages_len+8(FP), R8
	MOVQ rows_base+24(FP), SI
	MOVQ rows_len+32(FP), CX
	LEAQ (SI)(CX*4), CX // the end of the rows
	LEAQ -16(CX), R12   // the last place from which there are four
	XORL AX, AX
	XORL R11, R11

page:
	CMPQ SI, CX
	JCC  done
	MOVL (SI), R10
	MOVL R10, DX
	SHRL $14, DX
	CMPQ DX, R8
	JCC  done
	MOVQ (DI)(DX*8), DX
	ORL  $(const_pageRows-1), R10 // the page's last row

four:
	CMPQ SI, R12
	JHI  one
	CMPL 12(SI), R10
	JHI  one
	COUNT_ROW(0, AX); COUNT_ROW(4, R11); COUNT_ROW(8, AX); COUNT_ROW(12, R11)
	ADDQ $16, SI
	JMP  four

one:
	CMPQ SI, CX
	JCC  done
	CMPL (SI), R10
	JHI  page
	COUNT_ROW(0, AX)
	ADDQ $4, SI
	JMP  one

done:
	ADDQ R11, AX
	MOVQ AX, count+48(FP)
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
