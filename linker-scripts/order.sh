#!/bin/sh
# SPDX-License-Identifier: 0BSD
#
# order.sh LINKER LIST OUTPUT writes a list of hot functions in the form that LINKER takes. Two
# markers from libhugealign.a go around it, so that the file knows its hot range.
#
# lld takes the names of symbols. gold and bfd take those of sections, in which gcc may put a word
# before the function's name. There, any character that could mean something becomes the wildcard ?.
set -eu
linker=$1 list=$2 output=$3

if [ ! -f "$list" ] || [ ! -r "$list" ]; then
  echo "hugealign: $list: cannot read the list of functions" >&2
  exit 2
fi
case $(od -An -N2 -tx1 <"$list" | tr -d ' ') in
fffe | feff)
  echo "hugealign: $list: it is saved as UTF-16. Save it as UTF-8" >&2
  exit 2
  ;;
esac
if [ "$(tr -cd '\000' <"$list" | wc -c)" -gt 0 ]; then
  echo "hugealign: $list: it is not text. Give the list that hugealign-order writes" >&2
  exit 2
fi

tr '\r' '\n' <"$list" | LC_ALL=C awk -v linker="$linker" '
function emit(name, plain) {
  if (linker == "lld") {
    print name
    return
  }
  plain = name
  sub(/\.cold(\.[0-9]+)?$/, "", plain)
  gsub(/[^A-Za-z0-9_.$]/, "?", plain)
  if (written[plain]++)
    return
  for (i = 1; i <= prefix_count; i++)
    printf(linker == "gold" ? "%s%s\n" : "    *(%s%s)\n", prefixes[i], plain)
}
BEGIN {
  prefix_count = split(".text. .text.hot. .text.startup. .text.unlikely.", prefixes, " ")
  if (linker == "bfd")
    print "SECTIONS {\n  .text.hot : {"
  emit("hugealign_hot_start")
}
{
  sub(/^\357\273\277/, "")
  sub(/(^|[ \t])#.*/, "")
  gsub(/^[ \t]+|[ \t]+$/, "")
  if ($0 != "" && !seen[$0]++)
    emit($0)
}
END {
  emit("hugealign_hot_end")
  if (linker == "bfd")
    print "  }\n} INSERT BEFORE .text;"
}' >"$output.$$"
mv -f "$output.$$" "$output"
