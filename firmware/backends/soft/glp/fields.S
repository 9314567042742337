; The kernels that read a group of eight masks. See kernels.h.
#include "backends/soft/glp/fields.inc"
#include "backends/soft/butterfly.inc"

#define STREAMED (soft_arena + 4 * RING_N)
#define NOTES  soft_masks
#define NOTE_BYTES 4
#define NEXT_NOTE (NOTES + NOTE_BYTES * SOFT_EDGE_NOTES)
#define GROUPS (RING_N / 8)

    .set edges,       2             ; a pair: a note's `fields` and `value`
    .set saved,       4             ; a pair: Z, while a block of key stream arrives
    .set group,       6
    .set next_note,   7
    .set zero,        14
    .set spare,       24            ; a pair

; The next field at X, into a pair above r15.
.macro read_mask field
    ld      \field, X+
    ld      \field + 1, X+
    .if RING_MASK_BITS < 16
    andi    \field + 1, hi8(2 * RING_K - 1)
    .endif
.endm

; Adds a field to `edges`, and destroys it. `taken` was subtracted from it.
.macro find_edge field, taken=0
    subi    \field, lo8(-\taken - SOFT_EDGE_WIDTH)
    sbci    \field + 1, hi8(-\taken - SOFT_EDGE_WIDTH)
    .if RING_MASK_BITS < 16
    andi    \field + 1, hi8(2 * RING_K - 1)
    .endif
    cpi     \field, 2 * SOFT_EDGE_WIDTH
    sbci    \field + 1, 0
    sbc     \field + 1, \field + 1
    ror     edges
    and     \field, \field + 1
    or      edges + 1, \field
.endm

; T says that the masks come from the stream. It leaves X at any others.
.macro begin_reader name
function \name
    push_registers 2, 17
    push_registers 28, 29
    mov     group, r24
    movw    XL, r22
    clr     zero
    lds     next_note, NEXT_NOTE
    clt
    sbiw    XL, 0
    brne    1f
    set
1:
.endm

; `to` = this address, plus so many bytes for each group.
.macro point_at_group to, address, bytes
    ldi     spare, \bytes
    mul     group, spare
    movw    \to, r0
    subi    \to, lo8(-(\address))
    sbci    (\to+1), hi8(-(\address))
.endm

; Leaves X at the stream's next group.
.macro stream_group
    movw    saved, ZL
    ldi     r24, lo8(STREAMED)
    ldi     r25, hi8(STREAMED)
    clr     r1
    call    keystream_next
    ldi     XL, lo8(STREAMED)
    ldi     XH, hi8(STREAMED)
    movw    ZL, saved
.endm

; Every group is written to the next note, and only one with an edge moves on.
.macro note_edges
    movw    saved, XL
    mov     XL, next_note
    ldi     XH, 0
    subi    XL, lo8(-(NOTES))
    sbci    XH, hi8(-(NOTES))
    st      X+, edges
    st      X+, edges + 1
    st      X, group
    movw    XL, saved
    cp      zero, edges
    sbc     spare, spare
    andi    spare, NOTE_BYTES
    add     spare, next_note
    andi    spare, NOTE_BYTES * SOFT_EDGE_NOTES - 1
    mov     next_note, spare
.endm

; Runs `step i, bits` for each field of one group, or of the stream up to a multiple of `groups`.
.macro finish_reader name, step, groups, bits
.Lgroup\@:
    brtc    .Lfields\@
    stream_group
.Lfields\@:
    clr     edges + 1
    EACH_FIELD
    \step   \i \bits
    .endr
    note_edges
    inc     group
    mov     spare, group
    andi    spare, \groups - 1
    brtc    .Ldone\@
    breq    .Ldone\@
    rjmp    .Lgroup\@
.Ldone\@:
    sts     NEXT_NOTE, next_note
    pop_registers 28, 29
    pop_registers 2, 17
    end_function \name
.endm

; The first level is divided by its twiddle: (x/w + y, x/w - y). The product thus falls on the lower
; half, and each half has about as much to do as an AES block takes.

    .set twiddle,     8             ; six bytes
    .set one,         16
    .set folder,      17
    .set product,     value
    .set operand,     28            ; a pair

.macro load_lower_field i
    read_mask operand
    multiply_by_twiddle operand, 2
    subi    PRODUCT_0, lo8(SOFT_FIRST_BIAS - SOFT_FORWARD_OFFSET)   ; a field is a mask plus k
    sbci    PRODUCT_1, hi8(SOFT_FIRST_BIAS - SOFT_FORWARD_OFFSET)
    sbci    PRODUCT_2, hlo8(SOFT_FIRST_BIAS - SOFT_FORWARD_OFFSET)
    sbci    PRODUCT_3, hhi8(SOFT_FIRST_BIAS - SOFT_FORWARD_OFFSET)
    store_product
    find_edge operand
.endm

    begin_reader soft_load_lower
    load_twiddle soft_forward_twiddles, 2
    point_at_group 30, soft_arena, (4*8)
    load_constants
    finish_reader soft_load_lower, load_lower_field, (GROUPS/2)

    .set sign,        15
    .set operand,     16            ; a pair

.macro load_upper_field i
    read_mask operand
    subi    operand + 1, hi8(RING_K)
    sbc     sign, sign
    store_sum_and_difference value, operand, (operand+1), sign, sign
    find_edge operand, RING_K
.endm

    begin_reader soft_load_upper
    point_at_group 30, soft_arena, (4*8)
    movw    YL, ZL
    subi    YH, hi8(4 * RING_N / 2)
    finish_reader soft_load_upper, load_upper_field, (GROUPS/2)

    .set unwritten,   15
    .set drift,       16            ; its top byte
    .set folder,      17

.macro add_and_reduce_field i, bits
    read_mask spare
    load4   value, Y
    add     value, spare
    adc     value + 1, spare + 1
    adc     value + 2, zero
    adc     value + 3, drift
    find_edge spare
    .if !SOFT_DRIFT
    add_constant4 value, (SOFT_INVERSE_OFFSET-RING_K+EXCESS)
    .endif
    reduce  value
    write_field \bits, \i
.endm

; Writes each residue in so many bits.
.macro adding_reader name, bits
    begin_reader \name
    point_at_group 30, (soft_arena-\bits*GROUPS), \bits
    point_at_group 28, (soft_arena-4*RING_N), (4*8)
    ldi     drift, hhi8(SOFT_DRIFT)
    ldi     folder, FOLDER
    finish_reader \name, add_and_reduce_field, GROUPS, \bits
.endm

    adding_reader soft_add_and_reduce, 24
    adding_reader soft_add_and_pack, RING_BITS

    .set unwritten, 20
    .set limit_top, 21
    .set passed,    24
    .set zero,      25

function soft_add_and_check
    push_registers 28, 29
    movw    ZL, r24
    movw    XL, r22
    movw    YL, r20
    clr     zero
    ldi     limit_top, hi8(2 * RING_BOUND)
    EACH_FIELD
    read_mask value
    ld      r0, Y+
    add     value, r0
    adc     value + 1, zero
    subi    value, RING_K - RING_BOUND + SOFT_PRODUCT_BIAS
    sbci    value + 1, 0            ; z + RING_BOUND; if negative, it wraps far above the limit
    cpi     value, lo8(2 * RING_BOUND)
    cpc     value + 1, limit_top
    rol     passed                  ; one bit for each field, the same for either side
    write_field RING_MASK_BITS, \i
    .endr
    all_fields_passed
    pop_registers 28, 29
    end_function soft_add_and_check
