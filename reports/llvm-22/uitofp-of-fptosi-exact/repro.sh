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
define i64 @f(half %a) {
entry:
  %v1 = fptosi half %a to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptosi float %v2 to i64
  ret i64 %v3
}
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes='instcombine<no-verify-fixpoint>'
# Before LLVM 18, instcombine has no such option.
"$OPT" -disable-output -passes="$passes" >/dev/null 2>&1 || passes=instcombine
compile() { $limit "$OPT" -S -passes="${PASSES:-$passes}" <"$1"; }

cat <<'END'
input     %a = 0xbc00 (-1)
END

# It calls the function on the input, and shows each result.
cat >"$work/driver.ll" <<'END'
define void @repro_main() {
  %r0 = call i64 @f(half 0xHBC00) alwaysinline
  call void @repro_show.i64(i64 %r0)
  ret void
}

declare void @repro_show.i64(i64)
END

# place ; hex digits ; the values that LLVM's rules allow ; which others are certainly wrong ; the usual value
cat >"$work/allowed" <<'END'
result ; 16 ; 0x0000000100000000 ; any ; 0x0000000100000000 (4294967296)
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

[ -n "$FOLD" ] || FOLD=$OPT

decide() (
cat "$1" | cat - "$work/driver.ll" |
  "$FOLD" '-passes=forceattrs,cgscc(inline),function(sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify,loop-simplify,lcssa,loop(loop-rotate),loop-unroll,sroa,instsimplify,simplifycfg,gvn,instsimplify)' -force-remove-attribute=f:noinline -force-remove-attribute=f:optnone -inline-threshold=1000000 -unroll-threshold=1000000 -S >"$work/folded.ll" ||
  cannot_tell "$FOLD cannot read the output"
sed -n '/^define void @repro_main(/,/^}/p' "$work/folded.ll" >"$work/body"
grep -Eq '^  (br|switch) ' "$work/body" && cannot_tell "the output does not fold to constants"
grep -q '^  unreachable' "$work/body" && wrong 'expected 0x0000000100000000 (4294967296), actual undefined behaviour'
sed -n -E 's/.*@repro_show[.]i[0-9]+[(]i[0-9]+ (-?[0-9]+|poison|undef)[)].*/\1/p' "$work/body" >"$work/values"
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
