# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion for hugealign's programs. They list their own options: see hugealign(1).

_hugealign_offer() {
  mapfile -t COMPREPLY < <(compgen "$@" -- "$cur")
}

# Completes the command that starts at words[$1]. COMP_WORDS has more words, as it splits at = too.
_hugealign_command() {
  local IFS='' offset=0
  local before="${words[*]:0:$1}"
  while [[ $before ]]; do
    before=${before:${#COMP_WORDS[offset++]}}
  done
  unset IFS
  _command_offset "$offset"
}

_hugealign_value() {
  local values
  values=$("${program[@]}" --complete="$1" 2>/dev/null)
  if [[ $values ]]; then
    # Of a list, only the last word.
    local earlier=${cur%"${cur##*,}"}
    cur=${cur##*,} _hugealign_offer -P "$earlier" -W "$values"
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
  elif [[ $1 == --user ]]; then
    _hugealign_offer -u
  else
    _filedir
  fi
}

# $2 is the number of operands in front of this one.
_hugealign_operand() {
  case $1,$2 in
  status,*) _pids ;;
  service,0) _hugealign_offer -W 'enable disable check' ;;
  service,*) _services ;;
  *) _filedir ;;
  esac
}

# The arguments of subcommand $1 start at words[$2].
_hugealign_arguments() {
  local table i operands=0 options_ended=''
  table=" $("${program[@]}" --complete 2>/dev/null | tr '\n' ' ')"
  for ((i = $2; i <= cword; i++)); do
    if [[ $options_ended || ${words[i]} != -* ]]; then
      if [[ $table == *' COMMAND '* ]]; then
        _hugealign_command "$i"
        return
      fi
      ((i < cword)) || _hugealign_operand "$1" "$operands"
      ((++operands))
    elif ((i == cword)) && [[ $cur == *=* ]]; then
      cur=${cur#*=} _hugealign_value "${words[i]%%=*}"
    elif ((i == cword)); then
      _hugealign_offer -W "$(tr ' ' '\n' <<<"$table" | grep -o '^--[a-z0-9-]*')"
    elif [[ ${words[i]} == -- ]]; then
      options_ended=yes
    elif [[ $table == *" ${words[i]}= "* ]] && ((++i == cword)); then
      _hugealign_value "${words[i - 1]}"
    fi
  done
}

_hugealign() {
  # shellcheck disable=SC2034 # _init_completion sets prev too
  local cur prev words cword
  _init_completion -n =: || return
  local program=("${words[0]/#\~\//$HOME/}")
  if [[ ${words[0]##*/} != hugealign ]]; then
    _hugealign_arguments "${words[0]##*-}" 1
  elif ((cword == 1)) && [[ $cur == -* ]]; then
    _hugealign_offer -W '-- --help --version'
  elif ((cword == 1)) || [[ $cword,${words[1]} == 2,help ]]; then
    _hugealign_offer -W "help $("${program[@]}" | sed -n 's/^  \([a-z]*\)  .*/\1/p')"
  elif [[ ${words[1]} == -- ]]; then
    _hugealign_command 2
  else
    program+=("${words[1]}")
    _hugealign_arguments "${words[1]}" 2
  fi
}

complete -F _hugealign hugealign hugealign-{bench,check,collapse,doctor,flags,order,patch,run,service,status}
