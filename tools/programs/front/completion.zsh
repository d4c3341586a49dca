#compdef hugealign hugealign-bench hugealign-check hugealign-collapse hugealign-doctor hugealign-flags hugealign-order hugealign-patch hugealign-run hugealign-service hugealign-status
# SPDX-License-Identifier: MIT
# Completion for hugealign's programs. They list their own options: see hugealign(1).

_hugealign_value() {
  local option=$argv[-1]
  local -a values=(${(f)"$($program --complete=$option 2>/dev/null)"})
  if (($#values)); then
    # Of a list, only the last word.
    compset -P '*,'
    compadd -S '' -- ${(M)values:#*=}
    compadd -- ${values:#*=}
  elif [[ $option == --user ]]; then
    _users
  else
    _files
  fi
}

_hugealign_arguments() {
  local line
  local -a specs operands=('*:file:_files')
  case $1 in
  status) operands=('*:process:_pids') ;;
  service) operands=('1:action:(enable disable check)' '2:unit:_services') ;;
  esac
  for line in ${(f)"$($program --complete 2>/dev/null)"}; do
    case $line in
    COMMAND) operands=('(-)1:command:_command_names -e' '*::argument:_normal') ;;
    --*'[=]') specs+=("*${line%%\[*}=-::value:_hugealign_value ${line%%\[*}") ;;
    --*=) specs+=("*$line:value:_hugealign_value ${line%=}") ;;
    -?=) specs+=("${line%=}+:value:_files") ;;
    *) specs+=($line) ;;
    esac
  done
  _arguments -S : $specs $operands
}

local -a program=(${~words[1]})
if [[ $service != hugealign ]]; then
  _hugealign_arguments ${service#hugealign-}
elif [[ $CURRENT == 2 && $PREFIX == -* ]]; then
  compadd -- -- --help --version
elif [[ $CURRENT == 2 || $CURRENT,$words[2] == 3,help ]]; then
  local -a subcommands=(${(f)"$($program | sed -n 's/^  \([a-z]*\)   */\1:/p')"})
  _describe subcommand subcommands
elif [[ $words[2] == -- ]]; then
  shift 2 words
  ((CURRENT -= 2))
  _normal
else
  program+=($words[2])
  shift words
  ((CURRENT--))
  _hugealign_arguments $words[1]
fi
