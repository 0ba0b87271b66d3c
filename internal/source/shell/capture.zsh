# Tells a recorder where each command's output starts and ends; see terminal/mark.go.
# It is part of the hook only while output is kept.

# Takes the kind of mark and its further fields.
__nacre_mark() {
  local -a fields=("$1" "$__nacre_session" "$__nacre_runs" "${(@)@[2,-1]//[$'\a\e\x18\x1a\x1f']/ }")
  builtin print -rn -- $'\e]7717;'"$__nacre_token;${(pj:\x1f:)fields}"$'\a' >|/dev/tty
} 2>|/dev/null

# Sets the caller's $settings.
__nacre_list_settings() {
  local name
  for name in ${=__nacre_settings}; do settings+=("$name=${(P)name-}"); done
}

# Is __nacre_send with no fork. It fails unless the text will arrive unchanged, at the right store.
__nacre_mark_event() {
  local -a settings fields=("$PWD" "${HISTFILE-}" '')
  [[ $1 == end ]] || fields[3]=$text
  [[ $__nacre_store == "$HOME:${XDG_CONFIG_HOME-}:${XDG_DATA_HOME-}:${NACRE_ROOT-}" && $1 != hide ]] || return 1
  [[ ${#fields[3]} -lt 4096 && "$fields" != *[$'\0'-$'\t'$'\v'-$'\x1f']* ]] || return 1
  __nacre_list_settings
  __nacre_mark record zsh "$1" "$2" "${3-}" "${fields[@]}" "${settings[@]}"
}

# Takes the line as typed, and with its aliases expanded.
__nacre_mark_start() {
  ((__nacre_running)) || { __nacre_mark hide; return 0; }
  local -a settings
  __nacre_list_settings
  __nacre_mark start "$$" "$PWD" "$1" "$2" "${settings[@]}"
  # zsh draws its sign for an unfinished line before any hook runs, so a mark goes in the sign.
  __nacre_stop_mark=$'%{\e]7717;'"$__nacre_token;stop"$'\a%}' __nacre_had_sign=${+PROMPT_EOL_MARK}
  builtin typeset -g PROMPT_EOL_MARK=$__nacre_stop_mark${PROMPT_EOL_MARK-%B%S%#%s%b}
}

__nacre_mark_prompt() {
  __nacre_mark prompt "$1" "$PWD"
  [[ $__nacre_stop_mark && ${PROMPT_EOL_MARK-} == "$__nacre_stop_mark"* ]] || return 0
  PROMPT_EOL_MARK=${PROMPT_EOL_MARK#"$__nacre_stop_mark"}
  ((__nacre_had_sign)) || builtin unset PROMPT_EOL_MARK
}

# Finds or starts this terminal's recorder. A shell that has been used is never replaced.
__nacre_attach() {
  [[ -t 0 && -t 1 && -x $__nacre_bin ]] || return 0
  builtin typeset -g __nacre_stop_mark= __nacre_had_sign=
  local when=late answer
  [[ $ZSH_EVAL_CONTEXT == file* ]] && when=starting
  answer=$("$__nacre_bin" terminal attach "$__nacre_root" "$$" "$when" 2>|/dev/null) || return 0
  case $answer in
    ('file '*) __nacre_token=${answer#* } __nacre_store=$HOME:${XDG_CONFIG_HOME-}:${XDG_DATA_HOME-}:${NACRE_ROOT-} ;;
    ('mark '*) __nacre_token=${answer#* } ;;
    ('wrap '*) NACRE_START=${answer#* } exec "$__nacre_bin" terminal wrap "$__nacre_root" ;;
  esac
}

