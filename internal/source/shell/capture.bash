# shellcheck shell=bash disable=SC2034,SC2154 # the bash files share their state
# Tells a recorder where each command's output starts and ends; see terminal/mark.go.
# It is part of the hook only while output is kept.

# Takes the kind of mark and its further fields.
__nacre_mark() {
  local kind=$1 IFS=$'\x1f' unsafe=$'\a\e\x18\x1a\x1f'
  local -a fields=("$kind" "$__nacre_session" "$__nacre_lines")
  while shift && (($#)); do
    if [[ $1 == *["$unsafe"]* ]]; then fields+=("${1//[$unsafe]/ }"); else fields+=("$1"); fi
  done
  builtin printf '\e]7717;%s;%s\a' "$__nacre_token" "${fields[*]}" >|/dev/tty || builtin true
} 2>|/dev/null

# Takes "start" or "hide", and the line. Only for a subshell.
__nacre_mark_start() {
  local name word=${2%%[[:space:]]*} expanded='' IFS=' '
  local -a settings=()
  if [[ $1 != start ]] || __nacre_is_private; then
    __nacre_mark hide
    return
  fi
  if [[ $word ]] && ((__nacre_version >= 400)); then expanded=${BASH_ALIASES[$word]-}; fi
  for name in $__nacre_settings; do settings+=("$name=${!name-}"); done
  __nacre_mark start "$$" "$PWD" "$2" "${expanded:+$expanded${2:${#word}}}" "${settings[@]}"
}

# Marks the line that was just accepted, if the history shows it. Only for a subshell.
__nacre_mark_line() {
  local number text
  __nacre_entries[__nacre_lines]=$(__nacre_print_entry)
  if __nacre_added "$__nacre_lines"; then __nacre_mark_start start "$text"; else __nacre_mark hide; fi
}

# Finds or starts this terminal's recorder. A shell that has been used is never replaced.
__nacre_attach() {
  [[ -t 0 && -t 1 && -x $__nacre_bin ]] || return 0
  local when=late answer depth=${#BASH_LINENO[@]}
  # Only a start-up file is sourced from line 0.
  if [[ ${FUNCNAME[depth - 1]} == source && ${BASH_LINENO[depth - 1]} == 0 ]]; then when=starting; fi
  answer=$("$__nacre_bin" terminal attach "$__nacre_root" "$$" "$when" 2>|/dev/null) || return 0
  case $answer in
    'mark '* | 'file '*) __nacre_token=${answer#* } ;;
    'wrap '*) NACRE_START=${answer#* } exec "$__nacre_bin" terminal wrap "$__nacre_root" ;;
  esac
}

