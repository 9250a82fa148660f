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
