; Reading and writing groups of eight packed fields, of whole bytes or of one bit less.
;
; In the second case, field i starts i bits short of a whole byte. MUL by a power of two does each
; shift. `unread` and `unwritten`, which a writing kernel names, hold the bits between two fields.
#include "backends/soft/arithmetic.inc"
#include "glp_params.h"

#define EACH_FIELD .irp i, 0, 1, 2, 3, 4, 5, 6, 7

    .set value,  18                 ; four bytes
    .set scale,  22
    .set unread, 23

; Moves the top bit of `byte` into the bottom of `to`.
.macro pass_top_bit to, byte
    lsl     \byte
    rol     \to
    lsr     \byte
.endm

; `field` = field i of the group at X, in two bytes or three.
.macro read_field field, bits, i
    .set    .Llast, (\bits - 1) / 8
    .if \bits % 8 == 0 || \i == 0
    .irp    byte, 0, 1, 2
    .if \byte <= .Llast
    ld      \field + \byte, X+
    .endif
    .endr
    .if \bits % 8
    clr     unread
    pass_top_bit unread, (\field+.Llast)
    .endif
    .else
    ldi     scale, 1 << \i
    ld      r0, X+
    mul     r0, scale
    movw    \field, r0
    or      \field, unread
    .if .Llast == 2
    ld      r0, X+
    mul     r0, scale
    or      \field + 1, r0
    mov     \field + 2, r1
    .endif
    .if \i < 7
    ldi     scale, 2 << \i
    ld      r0, X+
    mul     r0, scale
    lsr     r0
    or      \field + .Llast, r0
    mov     unread, r1
    .endif
    .endif
.endm

; Appends `value` at Z as field i of a group.
.macro write_field bits, i
    .set    .Llast, (\bits - 1) / 8
    .if \bits % 8 && \i
    ldi     scale, 256 >> \i
    .endif
    .irp    byte, 0, 1, 2
    .if \byte > .Llast
    .elseif \bits % 8 && \i
    mul     value + \byte, scale
    or      r0, unwritten
    st      Z+, r0
    mov     unwritten, r1
    .elseif \bits % 8 && \byte == .Llast
    mov     unwritten, value + \byte
    .else
    st      Z+, value + \byte
    .endif
    .endr
.endm

; r24 = whether all eight bits of r24 are set.
.macro all_fields_passed
    cpi     r24, 0xFF
    sbc     r24, r24
    inc     r24
.endm
