#!/bin/sh
# SPDX-License-Identifier: 0BSD
#
# order.sh LINKER LIST OUTPUT writes a list of hot functions in the form that LINKER takes. Two
# markers from libhugealign.a go around it, so that the file knows its hot range.
#
# The list has stable names, and the link must find them under whatever the compiler adds this time.
# A wildcard can do that, but only bfd matches wildcards quickly. lld and gold try each on every
# section, so they get gcc's likely suffixes spelled out, and wildcards only where nothing else does.
#
# gold and bfd take the names of sections, in which gcc may put a word before the function's name.
# lld takes those of symbols, but no wildcards there, so it also gets a script, OUTPUT.ld.
set -eu
export LC_ALL=C
linker=$1 list=$2 output=$3

refuse() {
  printf 'hugealign: %s: %s\n' "$list" "$1" >&2
  exit 2
}

# Without a byte order mark, or blanks at the start.
lines() {
  tr '\r' '\n' <"$list" | awk '{ sub(/^\357\273\277/, ""); sub(/^[ \t]+/, ""); print }'
}

check_list() {
  if [ ! -f "$list" ] || [ ! -r "$list" ]; then
    refuse "cannot read the list of functions"
  fi
  case $(od -An -N2 -tx1 <"$list" | tr -d ' ') in
  fffe | feff) refuse "it is saved as UTF-16. Save it as UTF-8" ;;
  esac
  if [ "$(tr -cd '\000' <"$list" | wc -c)" -gt 0 ]; then
    refuse "it is not text. Give the list that hugealign-order writes"
  fi
  case $(lines | awk '/^(<<<<<<<|>>>>>>>) / { print "conflict"; exit }
                      /^# hugealign-order list, version / && $5 + 0 > 2 { print "later"; exit }') in
  conflict) refuse "it has the markers of a merge conflict. Delete them, and keep the lines of both sides" ;;
  later) refuse "it is of a later version than this hugealign can read" ;;
  esac
}

# Prints "PLACE WORDS NAME" for each name, in link order. Only in a list of bare names does the order
# of the lines count.
entries() {
  lines | awk '
  { sub(/(^|[ \t])#.*/, ""); sub(/[ \t]+$/, "") }
  /^[^ \t]+[ \t]+[0-9]+([.,][0-9]*)?[ \t]*%/ {
    rest = substr($0, length($1) + 1)
    at = match(rest, /@[0-9]+/) ? substr(rest, RSTART + 1, RLENGTH - 1) + 0 : 0
    if (!($1 in place) || at < place[$1])
      place[$1] = at
    gsub(/[^a-z]+/, ",", rest)
    words[$1] = words[$1] rest
    has_places = 1
    next
  }
  $0 != "" && !($0 in line) { line[$0] = NR }
  END {
    for (name in place)
      printf("%010.0f %s %s\n", place[name], words[name], name)
    for (name in line)
      printf("%010.0f bare %s\n", has_places ? 9999999999 : line[name], name)
  }' | sort -t ' ' -k 1,1 -k 3
}

# Prints "symbol NAME" and "section NAME", for all that the linker is to look for.
candidates() {
  awk -v linker="$linker" '
  function plain(name) {
    gsub(/[^A-Za-z0-9_.$*]/, "?", name)
    return name
  }
  function sections(prefixes, name,    count, prefix, i) {
    count = split(prefixes, prefix, " ")
    for (i = 1; i <= count; i++)
      print "section", prefix[i] name
  }
  function exact(name) {
    if (linker == "lld") {
      print "symbol", name
      return
    }
    sub(/\.cold(\.[0-9]+)?$/, "", name)
    gsub(/\*/, "?", name)
    name = plain(name)
    if (!written[name]++)
      sections(ALL, name)
  }
  function with_any_suffix(prefixes, stem, ending,    i) {
    if (linker == "lld" && stem !~ /[*?]/)
      print "symbol", stem ending
    else
      sections(prefixes, stem)
    # .text.unlikely.* would be all cold code, and not a function of that name.
    if (stem ~ /^(exit|hot|split|startup|unlikely)$/) {
      sections(prefixes, stem ".llvm.*")
      for (i = 1; i <= kind_count; i++)
        sections(prefixes, stem kind[i] "*")
    } else if (stem !~ /\*$/)
      sections(prefixes, stem ".*")
  }
  function symbols_with_likely_suffixes(stem, ending, is_clone,    i) {
    for (i = 1; i <= (is_clone ? suffix_count : first_clones); i++)
      print "symbol", stem suffix[i] ending
  }
  function sections_with_likely_suffixes(prefixes, stem, is_clone,    i) {
    sections(prefixes, stem)
    for (i = 2; i <= (is_clone ? suffix_count : first_clones); i++)
      sections(is_clone || prefixes == COLD ? prefixes : ".text.", stem suffix[i])
  }
  function stable(stem, words,    ending, prefixes) {
    # gcc puts the cold part of a function where it would put all of a cold function.
    ending = sub(/\.cold$/, "", stem) ? ".cold" : ""
    prefixes = ending ? COLD : words ~ /split/ ? WARM : ALL
    if (linker == "bfd" || words ~ /suffixed/ || stem ~ /[*?]/)
      with_any_suffix(prefixes, plain(stem), ending)
    else if (linker == "lld")
      symbols_with_likely_suffixes(stem, ending, words ~ /cloned/)
    else
      sections_with_likely_suffixes(prefixes, plain(stem), words ~ /cloned/)
  }
  # None; those that any function may gain; and those that a clone may change to.
  function list_suffixes(    i, j, number) {
    suffix[suffix_count = 1] = ""
    for (number = 0; number < 16; number++) {
      for (i = 1; i <= kind_count; i++)
        suffix[++suffix_count] = kind[i] number
      if (number == 0)
        first_clones = suffix_count
    }
    # Two in a row, each with the number 0 or 1.
    for (i = 2; i <= 1 + 2 * kind_count; i++)
      for (j = 2; j <= 1 + 2 * kind_count; j++)
        suffix[++suffix_count] = suffix[i] suffix[j]
  }
  BEGIN {
    WARM = ".text. .text.hot. .text.startup."
    COLD = ".text.unlikely. .text.split."
    ALL = WARM " .text.unlikely."
    kind_count = split(".constprop. .isra. .lto_priv. .part.", kind, " ")
    list_suffixes()
    exact("hugealign_hot_start")
  }
  {
    name = substr($0, length($1 $2) + 3)
    if ($2 == "bare")
      exact(name)
    else
      stable(name, $2)
  }
  END { exact("hugealign_hot_end") }'
}

names_of() { grep "^$1 " "$scratch.all" | cut -d ' ' -f 2-; }

script_around() {
  printf 'SECTIONS {\n  .text.hot : {\n'
  cat
  printf '  }\n} INSERT BEFORE .text;\n'
}

# The hot range starts here, and goes on with the ordered symbols at the start of .text. One statement
# for all patterns is the quickest for lld, and keeps the functions in the order of their files.
script_for_lld() {
  grep -q '^section ' "$scratch.all" || return 0
  {
    printf '    *(.text.hugealign_hot_start)\n    *(\n'
    names_of section
    printf '    )\n'
  } | script_around
}

check_list
scratch=$output.$$
trap 'rm -f "$scratch" "$scratch.all"' EXIT
entries | candidates >"$scratch.all"
if [ "$linker" = lld ]; then
  script_for_lld >"$scratch"
  mv -f "$scratch" "$output.ld"
fi
case $linker in
lld) names_of symbol ;;
gold) names_of section ;;
*) names_of section | sed 's/.*/    *(&)/' | script_around ;;
esac >"$scratch"
mv -f "$scratch" "$output"
