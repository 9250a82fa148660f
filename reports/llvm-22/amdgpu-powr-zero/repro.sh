#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
# It compiles the program, and looks for the wrong output, which it does not run.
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
target triple = "amdgcn-amd-amdhsa"

define float @f(float %a) {
entry:
  %v1 = call float @_Z4powrff(float %a, float 0.0)
  ret float %v1
}

declare float @_Z4powrff(float, float)
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes=amdgpu-simplifylib
compile() { $limit "$OPT" -mcpu=gfx1100 -S -passes="${PASSES:-$passes}" <"$1"; }

cat <<'END'
input     %a = 0x00000000 (0)
END

cat >"$work/wrong" <<'END'
define float @f(float %a) #0 {
entry:
 ret float 1.000000e+00
}
attributes #0 = { "target-cpu"="gfx1100" }
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  0x7fc00000 (nan)
actual    0x3f800000 (1)
END
wrong "the output is the one in which halfcheck found this result"
fi
diff "$work/wrong" "$work/after"
(PASSES=verify; compile "$work/before.ll") | listing >"$work/same"
cmp -s "$work/same" "$work/after" && right "the program is left as it is"
for name in same wrong after; do sed 's/%[-a-zA-Z0-9_.]*/%/g' "$work/$name" | sort >"$work/$name.shapes"; done
comm -23 "$work/same.shapes" "$work/wrong.shapes" >"$work/replaced"
[ -s "$work/replaced" ] && [ -z "$(comm -23 "$work/replaced" "$work/after.shapes")" ] &&
  right "all the instructions that were wrongly replaced are kept"
cannot_tell "the output is another, and no run here can show this fault"
