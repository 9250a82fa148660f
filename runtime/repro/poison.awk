# LLVM's constant folder ignores nnan, ninf and a result's nofpclass.
# This spells them out: a select gives poison where one is broken.
function emit(text) { print "  %repro." ++count " = " text; return "%repro." count }
function lanes(type) { return match(type, /^<[0-9]+ x /) ? substr(type, 1, RLENGTH) : "" }
function check(type, value,    test, gap) {
  if (lanes(type) != shape) return
  if (nnan) bad = emit("or " truth " " bad ", " emit("fcmp uno " type " " value ", " value))
  if (!ninf) return
  # Only an infinity is no NaN, and gives one when it is subtracted from itself.
  gap = emit("fsub " type " " value ", " value)
  test = emit("fcmp ord " type " " value ", " value)
  test = emit("and " truth " " test ", " emit("fcmp uno " type " " gap ", " gap))
  bad = emit("or " truth " " bad ", " test)
}
function split_operands(text,    at, letter, depth, n) {
  operands[n = 1] = ""
  for (at = 1; at <= length(text); at++) {
    letter = substr(text, at, 1)
    depth += (index("(<", letter) > 0) - (index(")>", letter) > 0)
    if (depth < 0) break
    if (letter == "," && depth == 0) { operands[++n] = ""; at++ } else operands[n] = operands[n] letter
  }
  return n
}
BEGIN {
  real = "(<[0-9]+ x (half|bfloat|float|double)>|half|bfloat|float|double) "
  n = split("snan 1 qnan 2 nan 3 ninf 4 pinf 512 inf 516 nnorm 8 pnorm 256 norm 264 nsub 16 psub 128 sub 144 " \
    "nzero 32 pzero 64 zero 96 all 1023 half f16 bfloat bf16 float f32 double f64", words, " ")
  for (i = 1; i < n; i += 2) code[words[i]] = words[i + 1]
}
/^define / {
  n = match($0, /^[^@]*nofpclass\([^)]*/) ? split(substr($0, 1, RLENGTH), words, /[ (]/) : 0
  for (classes = 0; n > 0 && words[n] != "nofpclass"; n--) classes += code[words[n]]
}
/^declare / && match($0, /@[^(]*/) { declared[substr($0, RSTART, RLENGTH)] = 1 }
/^  ret / && classes && match($0, " " real) {
  type = substr($0, RSTART + 1, RLENGTH - 2); value = substr($0, RSTART + RLENGTH); sub(/, !.*/, "", value)
  n = split(type, words, /[ <>]+/); truth = n > 1 ? lanes(type) "i1>" : "i1"
  name = "@llvm.is.fpclass." (n > 1 ? "v" words[2] code[words[4]] : code[type])
  wanted[name] = "declare " truth " " name "(" type ", i32)"
  bad = emit("call " truth " " name "(" type " " value ", i32 " classes ")")
  $0 = "  ret " type " " emit("select " truth " " bad ", " type " poison, " type " " value)
}
END { for (name in wanted) if (!(name in declared)) print wanted[name] }
!/^  %[^ ]+ = / || !/ (nnan|ninf|fast) / || $3 == "phi" || /\{/ || !match($0, " " real) { print; next }
{
  type = result = substr($0, RSTART + 1, RLENGTH - 2)
  rest = substr($0, RSTART + 1)
  nnan = / (nnan|fast) /; ninf = / (ninf|fast) /
  shape = lanes(type); truth = shape ? shape "i1>" : "i1"; bad = "zeroinitializer"
  value = emit(substr($0, index($0, " = ") + 3))
  if (/ call /) sub(/^[^@]*@[^(]*\(/, "", rest)
  n = $3 == "select" ? 0 : split_operands(rest)
  if (split(operands[1], ends, " to ") == 2 && n) { operands[1] = ends[1]; result = ends[2] }
  if ($3 ~ /^f(add|sub|mul|div|rem|cmp)$/) operands[2] = type " " operands[2]
  for (i = 1; i <= n; i++) {
    gsub(/(noundef|nofpclass\([^)]*\)) /, "", operands[i])
    if (match(operands[i], "^" real)) check(substr(operands[i], 1, RLENGTH - 1), substr(operands[i], RLENGTH + 1))
  }
  if ($3 == "fcmp") result = truth; else check(result, value)
  print "  " $1 " = select " truth " " bad ", " result " poison, " result " " value
}
