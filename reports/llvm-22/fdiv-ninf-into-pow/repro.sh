#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
# It compiles the program, and has LLVM's constant folder work out the result for one input.
# Tools are taken from the PATH. To try another: OPT=build/bin/opt sh repro.sh

cannot_tell() { echo "cannot tell: $*"; exit 2; }
wrong() { echo "the bug is there: $*"; exit 1; }
right() { echo "the bug is not there: $*"; exit 0; }
# Prints the first of these programs that is on the PATH, or else the last.
first() { for name; do command -v "$name" >/dev/null && break; done; echo "$name"; }
need() { command -v "$2" >/dev/null || cannot_tell "$2 is not on the PATH; name it with $1=..."; }
exec </dev/null
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
export LC_ALL=C LLVM_DISABLE_SYMBOLIZATION=1
limit=

cat >"$work/before.ll" <<'END'
define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.pow.f16(half %a, half %b)
  %v2 = fdiv ninf reassoc half %v1, %a
  ret half %v2
}

declare half @llvm.pow.f16(half, half)
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes='instcombine<no-verify-fixpoint>'
# Before LLVM 18, instcombine has no such option.
"$OPT" -disable-output -passes="$passes" >/dev/null 2>&1 || passes=instcombine
compile() { $limit "$OPT" -S -passes="${PASSES:-$passes}" <"$1"; }

cat <<'END'
input     %a = 0x3c00 (1), %b = 0x7c00 (inf)
END

# It calls the function on the input, and shows each result.
cat >"$work/driver.ll" <<'END'
define void @repro_main() {
  %r0 = call half @f(half 0xH3C00, half 0xH7C00) alwaysinline
  %r1 = bitcast half %r0 to i16
  call void @repro_show.i16(i16 %r1)
  ret void
}

declare void @repro_show.i16(i16)
END

# place ; hex digits ; the values that LLVM's rules allow ; which others are certainly wrong ; the usual value
cat >"$work/allowed" <<'END'
result ; 4 ; 0x3bfc-0x3c02 ; poison ; 0x3c00 (1)
END

# Holds the numbers in $work/values against $work/allowed, and exits.
judge() {
  while read -r value; do
    case $value in
      poison | undef) echo "$value" ;;
      *) printf '%016x\n' "$value" ;;
    esac
  done <"$work/values" >"$work/bits"
  [ "$(wc -l <"$work/bits")" -eq "$(wc -l <"$work/allowed")" ] || cannot_tell "some results are missing"
  awk -F ' ; ' -v bits="$work/bits" '
    function among(list,    n, ranges, ends) {
      for (n = split(list, ranges, " "); n > 0; n--) {
        if (split(ranges[n], ends, "-") == 1) ends[2] = ends[1]
        if (ranges[n] == "any" || (("x" ends[1]) <= ("x" seen) && ("x" seen) <= ("x" ends[2]))) return 1
      }
    }
    {
      getline seen <bits
      if (seen !~ /poison|undef/) seen = "0x" substr(seen, 17 - $2)
      mark = among($3) ? "" : among($4) ? "  <- wrong" : "  <- may be allowed"
      print $1 ": expected " $5 ", actual " seen mark
      if (mark ~ /wrong/) status = 11; else if (mark && !status) status = 12
    }
    END { exit status ? status : 10 }' "$work/allowed"
  case $? in
    10) right "the result is allowed" ;;
    11) wrong "the result is not allowed" ;;
    *) cannot_tell "the result is neither the wrong one nor one that is known to be allowed" ;;
  esac
}

cat >"$work/poison.awk" <<'END'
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
END

[ -n "$FOLD" ] || FOLD=$OPT

decide() (
awk -f "$work/poison.awk" "$1" | cat - "$work/driver.ll" |
  "$FOLD" '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -inline-threshold=1000000 -unroll-threshold=1000000 -S >"$work/folded.ll" ||
  cannot_tell "$FOLD cannot read the output"
sed -n '/^define void @repro_main(/,/^}/p' "$work/folded.ll" >"$work/body"
grep -Eq '^  (br|switch) ' "$work/body" && cannot_tell "the output does not fold to constants"
grep -q '^  unreachable' "$work/body" && wrong 'expected 0x3c00 (1), actual undefined behaviour'
sed -n -E 's/.*@repro_show[.]i[0-9]+[(]i[0-9]+ (-?[0-9]+|poison|undef)[)].*/\1/p' "$work/body" >"$work/values"
grep -F '@f(' "$1" | grep -q '^define[^@]* noundef ' && grep -q poison "$work/values" &&
  wrong 'expected 0x3c00 (1), actual undefined behaviour: the noundef result is poison'
judge
)

compile "$work/before.ll" >"$work/after.ll" || cannot_tell "the compiler failed"
decide "$work/after.ll" >"$work/said"
status=$?
[ $status -eq 0 ] && { cat "$work/said"; exit 0; }
(PASSES=verify; compile "$work/before.ll") >"$work/same.ll"
grep -q '^define' "$work/after.ll" && cmp -s "$work/same.ll" "$work/after.ll" && right "the program is left as it is"
[ $status -eq 1 ] && ! decide "$work/same.ll" >/dev/null &&
  cannot_tell "$FOLD does not fold the old program to an allowed result; name another opt with FOLD=..."
cat "$work/said"
exit $status
