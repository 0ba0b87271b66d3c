# shellcheck shell=bash disable=SC2016,SC2154 # code is quoted on purpose; hook.bash sets the state
# Keeps nacre's place in PROMPT_COMMAND, PS0 and the DEBUG trap, or in the lists of a
# framework that owns them. Each is checked at every prompt, since anyone may overwrite it.

# PROMPT_COMMAND and PS0 may be exported to a child without our functions, where these do nothing.
__nacre_first='"${__nacre_call_precmd-:}" "$_" && : "$_"'
__nacre_last='"${__nacre_call_prompt-:}"'
# This counts the line and keeps its entry, and prints nothing. Bash would parse a $(...) at each depth.
__nacre_ps0='${__nacre_dash+${__nacre_dash:0:0*++__nacre_lines}${__nacre_dash#"${__nacre_dash#"${__nacre_entries[__nacre_lines]:=`__nacre_start start`}"}"}}'
__nacre_call_precmd=__nacre_precmd __nacre_call_prompt=__nacre_prompt __nacre_dash=-

__nacre_has_bash_preexec() { [[ ${bash_preexec_imported-}${__bp_imported-} ]]; }

# Puts our entries in PROMPT_COMMAND, and fails if they were not there already.
# The last has to follow any "history -r"; only bash-preexec's own may come later.
__nacre_place() {
  local IFS=$'\n' first=$__nacre_first$'\n' theirs=$'\n'__bp_interactive_mode
  local all=${PROMPT_COMMAND[*]-}
  [[ $all == *"$theirs" ]] || theirs=
  # Each element of an array gets the command's $? and PIPESTATUS, and bash-preexec keeps both.
  if ((__nacre_version >= 501)) || __nacre_has_bash_preexec; then first=; fi
  [[ $all == "$first"* && $all == *"$__nacre_last$theirs" ]] && return 0
  ! __nacre_writable PROMPT_COMMAND || __nacre_rearrange
  return 1
}

# Takes the caller's $first and $theirs.
__nacre_rearrange() {
  local item
  local -a kept=()
  for item in "${PROMPT_COMMAND[@]-}"; do
    item=${item//"$__nacre_first"/:} item=${item//"$__nacre_last"/:} item=${item%"$theirs"}
    item=${item#:$'\n'} item=${item%$'\n':}
    [[ ${#kept[@]} != 0 && ($item == : || $item == "${theirs:1}") ]] || kept[${#kept[@]}]=$item
  done
  if ((__nacre_version >= 501)); then
    PROMPT_COMMAND=("${kept[@]}" "$__nacre_last" ${theirs:+"${theirs:1}"})
  else
    # shellcheck disable=SC2178 # this bash runs only a string
    PROMPT_COMMAND=$first${kept[0]}$'\n'$__nacre_last$theirs
  fi
}

# Succeeds if the command that the trap sees is the first in PROMPT_COMMAND.
__nacre_opens_prompt_command() {
  local rest=${PROMPT_COMMAND:${#BASH_COMMAND}}\;
  [[ ${rest# } == [$'\n;&|#']* ]]
}

# Succeeds if PS0 will announce the next line.
__nacre_join_ps0() {
  ((__nacre_version >= 404)) || return 1
  if ! builtin shopt -q promptvars; then
    __nacre_leave_ps0
    return 1
  fi
  [[ ${PS0-} == *"$__nacre_ps0"* ]] || { __nacre_writable PS0 && __nacre_leave_ps0 && PS0=${PS0-}$__nacre_ps0; }
}

# Knows our entry by its ends, since an open shell or an exported PS0 may have another version's.
__nacre_leave_ps0() {
  local start='${__nacre_dash+' end='}"}"}}' rest
  [[ ${PS0-} == *"$start"*"$end"* ]] || return 0
  rest=${PS0#*"$start"}
  PS0=${PS0%%"$start"*}${rest#*"$end"}
}

# Takes what "trap -p DEBUG" printed. The last word of the trap keeps $_ as it was.
__nacre_join_trap() {
  [[ $1 != *__nacre_debug* ]] || return 0
  local -a words
  builtin eval "words=($1)"
  if [[ ${words[2]-} ]]; then
    builtin trap -- '{ __nacre_debug "$_" && : "$_"; } 2>|/dev/null'$'\n'"${words[2]}" DEBUG
  elif ((__nacre_version >= 400)); then
    builtin trap -- '{ __nacre_debug "$_" || : "$_"; } 2>|/dev/null' DEBUG
  else # Bash 3 lets a trap overwrite PIPESTATUS, and of all commands only "case" can put it back.
    builtin trap -- '{ __nacre_save_pipes "$?" "${PIPESTATUS[@]-0}" "$_" && : "$_"
      __nacre_debug "$_" || : "$_"; case $((__nacre_pipes)) in esac; } 2>|/dev/null' DEBUG
  fi
}

# Takes the same, and removes the trap until the next prompt unless someone else has a part in it.
__nacre_leave_trap() {
  [[ $1 != "trap -- '{ __nacre_"*"2>|/dev/null' DEBUG" || $1 == *'2>|/dev/null'*'2>|/dev/null'* ]] || builtin trap - DEBUG
}

__nacre_save_pipes() {
  local status=$1 stage=0
  __nacre_pipes=0
  while shift && (($# > 1)); do __nacre_pipes="$__nacre_pipes,PIPESTATUS[$((stage++))]=$1"; done
  return "$status"
}

# Takes the command's status, and stands in for __nacre_prepare.
__nacre_join_bash_preexec() {
  [[ ${preexec_functions[*]-} == *__nacre_bp_preexec* ]] ||
    preexec_functions=(__nacre_bp_preexec ${preexec_functions[@]+"${preexec_functions[@]}"})
  [[ ${precmd_functions[*]-} == *__nacre_bp_precmd* ]] ||
    precmd_functions=(__nacre_bp_precmd ${precmd_functions[@]+"${precmd_functions[@]}"})
  if ((__nacre_prompted == 0)) && [[ ${PROMPT_COMMAND[*]} == *__bp_install* && ${PROMPT_COMMAND[*]} != *__bp_precmd* ]]; then
    __nacre_bp_late=1 # it is about to set itself up, and must find HISTCONTROL as the user set it
  else
    __nacre_prepare "$1"
    # On the first prompt we can come after the entry that sets this, which would undo it.
    __bp_preexec_interactive_mode=on
  fi
}

__nacre_bp_preexec() { __nacre_accept start; }

__nacre_bp_precmd() {
  __nacre_stop "$?"
  ((__nacre_prompted)) || [[ -z ${__nacre_bp_late-} ]] || __nacre_prepare 0
} 2>|/dev/null

# ble.sh replaces the line editor and the history, and hands over each line as typed.
# It may take over only after our entry has run, so loading it is enough to stand back.
__nacre_join_ble() {
  [[ -z ${__nacre_in_ble-} ]] || return 0
  __nacre_restore_rules
  __nacre_leave_ps0
  blehook 'PREEXEC!=__nacre_ble_preexec' 'POSTEXEC!=__nacre_ble_postexec'
  ((__nacre_prompted)) || __nacre_first_prompt
  __nacre_in_ble=1 __nacre_prompted=$((++__nacre_lines))
}

__nacre_ble_preexec() {
  local event=start pattern rest=${HISTIGNORE-}:
  while pattern=${rest%%:*} && [[ $rest ]]; do
    # shellcheck disable=SC2053 # it is a pattern
    [[ $1 != $pattern ]] || event=hide
    rest=${rest#*:}
  done
  ((++__nacre_lines))
  [[ -z $__nacre_token ]] || (__nacre_mark_start "$event" "$1")
  (__nacre_detach __nacre_send_text "$event" "${EPOCHREALTIME-}" "$1")
}

__nacre_ble_postexec() {
  local status=$?
  [[ -z $__nacre_token ]] || __nacre_mark prompt "$status" "$PWD"
  (__nacre_detach __nacre_send "$__nacre_lines" end "${EPOCHREALTIME-}" "$status")
}
