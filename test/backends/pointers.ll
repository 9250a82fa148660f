; Functions that find their data behind pointers. The tests' faulty llc breaks the lines that end in a comment.
%Matrix = type { i32, i32, ptr }
%Layer = type { half, ptr }

@cursor = global ptr null
@table = internal global [4 x half] [half 1.0, half 2.0, half 3.0, half 4.0]
@current = internal global ptr getelementptr (half, ptr @table, i32 2)

define half @field(ptr %m) {
  %at = getelementptr %Matrix, ptr %m, i32 0, i32 2
  %data = load ptr, ptr %at
  %second = getelementptr half, ptr %data, i32 1
  %a = load half, ptr %data
  %b = load half, ptr %second
  %r = fadd half %a, %b ; fadd is fsub
  ret half %r
}

define void @twoLevels(ptr %layer) {
  %bias = load half, ptr %layer
  %weights = getelementptr %Layer, ptr %layer, i32 0, i32 1
  %m = load ptr, ptr %weights
  %at = getelementptr %Matrix, ptr %m, i32 0, i32 2
  %data = load ptr, ptr %at
  %a = load half, ptr %data
  %r = fadd half %a, %bias ; fadd is fsub
  store half %r, ptr %data
  ret void
}

define half @rows(ptr %rows, i32 %i) {
  %low = and i32 %i, 7
  %at = getelementptr ptr, ptr %rows, i32 %low
  %row = load ptr, ptr %at
  %element = getelementptr half, ptr %row, i32 %low
  %a = load half, ptr %element
  %r = fadd half %a, 1.0 ; fadd is fsub
  ret half %r
}

define half @optional(ptr %m, half %otherwise) {
  %data = load ptr, ptr %m
  %absent = icmp eq ptr %data, null
  br i1 %absent, label %none, label %some
none:
  %r = fadd half %otherwise, 1.0 ; fadd is fsub
  ret half %r
some:
  %a = load half, ptr %data
  ret half %a
}

define void @swaps(ptr %a, ptr %b) {
  %x = load ptr, ptr %a
  %y = load ptr, ptr %b
  store ptr %y, ptr %a
  store ptr %x, ptr %b ; %x is %y
  ret void
}

define void @advances(ptr %m, half %value) {
  %data = load ptr, ptr %m
  store half %value, ptr %data
  %next = getelementptr half, ptr %data, i32 1 ; half is float
  store ptr %next, ptr %m
  ret void
}

define void @clears(ptr %m, half %value) {
  %data = load ptr, ptr %m
  store half %value, ptr %data
  store ptr null, ptr %m ; null is %data
  ret void
}

define void @keeps(ptr %m, ptr %given) {
  store ptr %given, ptr %m ; %given is null
  ret void
}

define ptr @returns(ptr %m) {
  %data = load ptr, ptr %m
  %next = getelementptr half, ptr %data, i32 1 ; half is float
  ret ptr %next
}

define half @variables() {
  %data = load ptr, ptr @cursor
  %own = load ptr, ptr @current
  %a = load half, ptr %data
  %b = load half, ptr %own
  store ptr %own, ptr @cursor ; %own is null
  %r = fadd half %a, %b
  ret half %r
}

define half @distance(ptr %to, ptr %from) {
  %a = load half, ptr %to
  %b = load half, ptr %from
  %end = ptrtoint ptr %to to i64
  %start = ptrtoint ptr %from to i64
  %before = add i64 %end, -2
  %bytes = sub i64 %before, %start
  %near = icmp ult i64 %bytes, 8 ; ult is ugt
  %r = select i1 %near, half %a, half %b
  ret half %r
}
