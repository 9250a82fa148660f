; Branches and loops.

; Not 10 * x.
define half @repeated_sum(half %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi half [ 0xH0000, %entry ], [ %r, %loop ]
  %r = fadd half %value, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret half %r
}

; Each step among subnormals rounds.
define half @repeated_halving(half %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi half [ %x, %entry ], [ %r, %loop ]
  %r = fmul half %value, 0xH3800
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 12
  br i1 %more, label %loop, label %done
done:
  ret half %r
}

define half @horner(half %x, half %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi half [ %y, %entry ], [ %r, %loop ]
  %p = fmul half %value, %x
  %r = fadd half %p, %y
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret half %r
}

define half @invariant_quotient(half %x, half %y, half %z) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi half [ %z, %entry ], [ %r, %loop ]
  %q = fdiv half %x, %y
  %r = fsub half %value, %q
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret half %r
}

define i32 @counter_is_exact() {
entry:
  br label %loop
loop:
  %x = phi half [ 0xH0000, %entry ], [ %next, %loop ]
  %trips = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %trips, 1
  %next = fadd half %x, 0xH3C00
  %more = fcmp olt half %next, 0xH4900
  br i1 %more, label %loop, label %done
done:
  ret i32 %r
}

; Past 2048 the steps are rounded, so an integer counter takes another number of them.
define i32 @counter_outgrows_precision() {
entry:
  br label %loop
loop:
  %x = phi half [ 0xH67F8, %entry ], [ %next, %loop ]
  %trips = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %trips, 1
  %next = fadd half %x, 0xH4500
  %more = fcmp olt half %next, 0xH684C
  br i1 %more, label %loop, label %done
done:
  ret i32 %r
}

; Being equal to 0 does not make %x +0.
define half @branch_on_zero(half %x) {
entry:
  %zero = fcmp oeq half %x, 0xH0000
  br i1 %zero, label %then, label %done
then:
  %q = fdiv half 0xH3C00, %x
  br label %done
done:
  %r = phi half [ %q, %then ], [ %x, %entry ]
  ret half %r
}

; The rounding before the phi must stay.
define half @switch_on_mode(i8 %mode, half %x, half %y) {
entry:
  switch i8 %mode, label %done [ i8 0, label %add i8 1, label %multiply ]
add:
  %s = fadd half %x, %y
  br label %done
multiply:
  %p = fmul half %x, %y
  br label %done
done:
  %v = phi half [ %x, %entry ], [ %s, %add ], [ %p, %multiply ]
  %r = fsub half %v, %y
  ret half %r
}
