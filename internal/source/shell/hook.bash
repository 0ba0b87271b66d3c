# shellcheck shell=bash disable=SC2016,SC2154 # code is quoted on purpose; "nacre init" sets the first variables
# nacre's hook for bash 3.2 and later. A run starts in __nacre_start and ends in __nacre_end.
#
#   prompt              line accepted              command     prompt again
#   __nacre_prompt  ->  PS0, then the DEBUG trap  ->  ...  ->  __nacre_stop, the user's
#                       (__nacre_accept)                       PROMPT_COMMAND, __nacre_prompt
#
# Bash tells a hook what was typed only through its history list. So the last
# entry is noted at each prompt and after each line, in __nacre_entries, and a
# line counts if it changed. Text is kept in arrays, which "set -a" cannot export.

# Runs "$@" with no tie to the terminal. Only for a subshell, where $! is not the user's.
__nacre_detach() {
  builtin trap '' HUP INT QUIT TSTP
  { "$@"; } </dev/null >|/dev/null 2>&1 &
}

__nacre_send() {
  [[ -x $__nacre_bin ]] || __nacre_bin=nacre
  exec "$__nacre_bin" record "$__nacre_root" bash "$__nacre_session" "$@"
}

# Assigning to a read-only variable would abort the whole hook.
__nacre_writable() {
  if [[ ${!1+set} ]]; then builtin printf -v "$1" %s "${!1}"; else builtin unset -v "$1"; fi
} 2>|/dev/null

# Prints the last entry, and a dot that keeps its final newlines. Only for a subshell.
__nacre_print_entry() {
  [[ $__nacre_stamped ]] || [[ -z ${HISTTIMEFORMAT-} ]] || HISTTIMEFORMAT=
  builtin history 1
  builtin printf .
}

# Sets the caller's $number and $text from entry $1.
__nacre_parse() {
  local entry=${__nacre_entries[$1]-} stamp=
  [[ ${entry:0:24} =~ ^\ *([0-9]+)[*\ ]\  ]] || return 1
  number=${BASH_REMATCH[1]}
  [[ -z $__nacre_stamped ]] || builtin printf -v stamp "%($HISTTIMEFORMAT)T" -1 2>|/dev/null
  text=${entry:${#BASH_REMATCH[0]}+${#stamp}}
  text=${text:0:${#text}-2}
}

# Succeeds if line $1 was added to the history, and parses its entry.
__nacre_added() {
  number=0 text=
  __nacre_parse "$(($1 - 1))" || [[ ${__nacre_entries[$1 - 1]-} ]] || return 1
  local number_before=$number text_before=$text
  __nacre_parse "$1" && { ((number > number_before)) || [[ $text != "$text_before" ]]; }
}

# Takes "start", "late" or "hide", and prints the line's entry. Only for a subshell.
__nacre_start() {
  local status=$? now=${EPOCHREALTIME-}
  __nacre_print_entry
  __nacre_detach __nacre_send_start "$1" "$now"
  # The lines of a pasted block follow each other with no prompt between.
  __nacre_end "$((__nacre_lines - 1))" "$now" "$status"
}

__nacre_send_start() {
  local event=$1 now=$2 number text
  __nacre_entries[__nacre_lines]=$(__nacre_print_entry)
  __nacre_added "$__nacre_lines" || return 0
  if [[ $event == late ]]; then
    now=$(HISTTIMEFORMAT='%s ' builtin history 1)
    now=${now#*[0-9][* ] } now=${now%% *} event=start
  fi
  [[ ${HISTFILE-} && ($HISTFILE != /dev/null || $__nacre_first_histfile == /dev/null) ]] || event=hide
  __nacre_send "$__nacre_lines" "$event" "$now" < <(builtin printf '%s\0' "$PWD" "${HISTFILE-}" "$text")
}

# Takes the line, the time and the exit status. Only for a subshell.
__nacre_end() {
  local number text
  if (($1 > __nacre_prompted)) && __nacre_added "$1"; then
    __nacre_detach __nacre_send "$1" end "$2" "$3"
  fi
}

# Under ignoredups, erasedups or HISTIGNORE's "&", a repeat leaves the history as
# a hidden line does. So those rules alone are lifted while a line is typed, and
# __nacre_restore_rules applies them before it runs. Hiding rules stay in force.
__nacre_lift_rules() {
  local control=${HISTCONTROL-} ignore=:${HISTIGNORE-}:
  control=${control//ignoreboth/ignorespace} control=${control//ignoredups} control=${control//erasedups}
  ignore=${ignore//:&:/:} ignore=${ignore#:} ignore=${ignore%:}
  [[ $control != "${HISTCONTROL-}" || $ignore != "${HISTIGNORE-}" ]] || return 0
  __nacre_writable HISTCONTROL && __nacre_writable HISTIGNORE || return 0
  __nacre_rules=("${HISTCONTROL-}" "${HISTIGNORE-}" "${HISTCONTROL+set}" "${HISTIGNORE+set}")
  HISTCONTROL=$control HISTIGNORE=$ignore
}

__nacre_restore_rules() {
  [[ ${__nacre_rules[2]+lifted} ]] || return 0
  local number text added=
  if ((__nacre_lines > __nacre_prompted)) && __nacre_added "$__nacre_lines"; then
    # The first "history -s" of a line may or may not remove that line; this one adds nothing.
    HISTIGNORE='*'
    builtin history -s nacre
    builtin history -d "$number" || builtin true
    added=1
  fi
  HISTCONTROL=${__nacre_rules[0]} HISTIGNORE=${__nacre_rules[1]}
  [[ ${__nacre_rules[2]} ]] || builtin unset HISTCONTROL
  [[ ${__nacre_rules[3]} ]] || builtin unset HISTIGNORE
  __nacre_rules=()
  [[ -z $added ]] || builtin history -s -- "$text"
} 2>|/dev/null

# Runs in the shell itself once a line is accepted. If PS0 has not seen the line, it starts as $1.
__nacre_accept() {
  ((__nacre_armed > 0)) || return 0
  ((__nacre_armed--))
  if ((__nacre_lines == __nacre_prompted)); then
    local number text
    ((++__nacre_lines))
    __nacre_entries[__nacre_lines]=$(__nacre_start "$1")
    __nacre_added "$__nacre_lines" || __nacre_entries[__nacre_lines]='' __nacre_lines=$__nacre_prompted
  fi
  if ((__nacre_lines > __nacre_prompted)) || [[ $BASH_COMMAND == *history* ]]; then __nacre_armed=0; fi
  __nacre_restore_rules
}

# Notes that the command is over, with status $1.
__nacre_stop() {
  __nacre_status=$1 __nacre_stopped=${EPOCHREALTIME-}
  # No command was seen to run. Without PS0 that includes (subshells); 258 is a syntax error.
  if [[ $__nacre_has_ps0 ]] || ((__nacre_status == 258)); then __nacre_accept hide; else __nacre_accept late; fi
}

__nacre_precmd() {
  __nacre_stop "$?"
  return "$__nacre_status"
} 2>|/dev/null

__nacre_preexec() { __nacre_accept start; }

# The DEBUG trap. It passes $? on to a trap that was there before.
__nacre_debug() {
  local status=$?
  ((${#FUNCNAME[@]} == 1 && BASH_SUBSHELL == 0)) && [[ -z ${COMP_LINE+x}${READLINE_LINE+x} ]] || return "$status"
  if [[ $BASH_COMMAND == "$__nacre_last" ]]; then
    __nacre_trapped=1
  elif [[ $BASH_COMMAND == *__nacre_* ]]; then
    builtin true
  elif __nacre_opens_prompt_command; then
    __nacre_stop "$status"
    # Nothing else will prepare the next line if our entry was dropped or cannot be added.
    [[ ${PROMPT_COMMAND[*]} == *"$__nacre_last"* ]] || __nacre_prepare "$status"
  elif ((__nacre_armed > 0)); then
    if ((__nacre_lines == __nacre_prompted)) && [[ ${PROMPT_COMMAND[*]-} == *"$BASH_COMMAND"* && $__nacre_misplaced ]]; then
      builtin true
    elif [[ $__nacre_has_ps0 ]]; then
      __nacre_accept hide
    else
      __nacre_accept start
    fi
  elif ((__nacre_prompted == 0)); then
    __nacre_place || builtin true
  fi
  return "$status"
}

__nacre_opens_prompt_command() {
  [[ ${PROMPT_COMMAND-} == "$BASH_COMMAND"* ]] || return 1
  local rest=${PROMPT_COMMAND:${#BASH_COMMAND}}\;
  [[ ${rest# } == [$'\n;&|#']* ]]
}

# Takes what "trap -p DEBUG" printed. The last word of the trap keeps $_ as it was.
__nacre_chain_trap() {
  [[ $1 != *__nacre_debug* ]] || return 0
  local -a words
  builtin eval "words=($1)"
  if [[ ${words[2]-} ]]; then
    builtin trap -- '{ __nacre_debug "$_" && : "$_"; } 2>|/dev/null'$'\n'"${words[2]}" DEBUG
  else
    builtin trap -- '{ __nacre_debug "$_" || : "$_"; } 2>|/dev/null' DEBUG
  fi
}

# Puts our entries in PROMPT_COMMAND, and fails if they were not there already.
# The last has to follow any "history -r"; only bash-preexec's own may come later.
__nacre_place() {
  local IFS=$'\n' first=$__nacre_first$'\n' theirs=$'\n'__bp_interactive_mode item
  local all=${PROMPT_COMMAND[*]-}
  [[ $all == *"$theirs" ]] || theirs=
  # Each element of an array gets the command's $? and PIPESTATUS, and bash-preexec keeps both.
  [[ -z $__nacre_has_array${bash_preexec_imported-}${__bp_imported-} ]] || first=
  [[ $all == "$first"* && $all == *"$__nacre_last$theirs" ]] && return 0
  __nacre_writable PROMPT_COMMAND || return 1

  local -a kept=()
  for item in "${PROMPT_COMMAND[@]-}"; do
    item=${item//"$__nacre_first"/:} item=${item//"$__nacre_last"/:} item=${item%"$theirs"}
    item=${item#:$'\n'} item=${item%$'\n':}
    [[ ${#kept[@]} != 0 && ($item == : || $item == "${theirs:1}") ]] || kept[${#kept[@]}]=$item
  done
  if [[ $__nacre_has_array ]]; then
    PROMPT_COMMAND=("${kept[@]}" "$__nacre_last" ${theirs:+"${theirs:1}"})
  else
    # shellcheck disable=SC2178 # this bash runs only a string
    PROMPT_COMMAND=$first${kept[0]}$'\n'$__nacre_last$theirs
  fi
  return 1
}

# Ends the run, whose status is $1 unless __nacre_stop has noted it, and gets ready for the next line.
__nacre_prepare() {
  [[ $__nacre_status ]] || __nacre_stop "$1"
  [[ -z $__nacre_has_array ]] || __nacre_status=$1
  __nacre_restore_rules
  __nacre_misplaced=
  __nacre_place || __nacre_misplaced=1
  __nacre_has_ps0=
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    if ! builtin shopt -q promptvars; then
      [[ ${PS0-} != *"$__nacre_ps0"* ]] || PS0=${PS0//"$__nacre_ps0"}
    elif [[ ${PS0-} == *"$__nacre_ps0"* ]] || { __nacre_writable PS0 && PS0=${PS0-}$__nacre_ps0; }; then
      __nacre_has_ps0=1
    fi
  fi
  ((__nacre_prompted)) || __nacre_first_prompt
  __nacre_stamped=
  [[ -z ${HISTTIMEFORMAT-} ]] || __nacre_writable HISTTIMEFORMAT || __nacre_stamped=1

  local entry
  entry=$(
    __nacre_print_entry
    __nacre_end "$__nacre_lines" "$__nacre_stopped" "$__nacre_status"
  )
  __nacre_prompted=$((++__nacre_lines)) __nacre_status='' __nacre_trapped=''
  __nacre_entries=([__nacre_lines]="$entry")
  __nacre_lift_rules
  # Bash 3 cannot tell a "bind -x" key from a hidden line, so there a line gets several tries.
  __nacre_armed=$((BASH_VERSINFO[0] < 4 ? 20 : 1))
} 2>|/dev/null

__nacre_first_prompt() {
  __nacre_first_histfile=${HISTFILE-}
  builtin unset __nacre_unprompted
  if builtin declare -F __nacre_bind_keys >|/dev/null; then __nacre_bind_keys || builtin true; fi
}

__nacre_join_preexec() {
  [[ ${preexec_functions[*]-} == *__nacre_preexec* ]] || preexec_functions=(__nacre_preexec ${preexec_functions[@]+"${preexec_functions[@]}"})
  [[ ${precmd_functions[*]-} == *__nacre_precmd* ]] || precmd_functions=(__nacre_precmd ${precmd_functions[@]+"${precmd_functions[@]}"})
  # On the first prompt we can come after the entry that sets this, which would undo it.
  __bp_preexec_interactive_mode=on
}

# The last entry of PROMPT_COMMAND. A copy that another tool runs from its own function does nothing.
__nacre_prompt() {
  local status=$?
  ((${#FUNCNAME[@]} == 1)) || return "$status"
  if [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then
    __nacre_prepare "$status"
    __nacre_join_preexec
  else
    [[ $__nacre_trapped ]] || __nacre_chain_trap "$(builtin trap -p DEBUG)"
    __nacre_prepare "$status"
  fi
} 2>|/dev/null
# Only a traced function can see the trap.
builtin declare -ft __nacre_prompt __nacre_chain_trap

if [[ $- == *i* && -z ${__nacre_entries[*]+loaded} ]]; then
  __nacre_entries=('') __nacre_rules=()
  __nacre_session=$__nacre_seed-$$-$RANDOM
  builtin export NACRE_SESSION="$__nacre_session"
  __nacre_lines=0 __nacre_prompted=0 __nacre_armed=0 __nacre_unprompted=1
  __nacre_status='' __nacre_trapped='' __nacre_stamped='' __nacre_has_ps0='' __nacre_has_array=''
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || __nacre_has_array=1

  # PROMPT_COMMAND and PS0 may be exported to a child without our functions, where these do nothing.
  __nacre_call_precmd=__nacre_precmd __nacre_call_prompt=__nacre_prompt __nacre_dash=-
  __nacre_first='"${__nacre_call_precmd-:}" "$_" && : "$_"'
  __nacre_last='"${__nacre_call_prompt-:}"'
  # This counts the line and keeps its entry, and prints nothing.
  __nacre_ps0='${__nacre_dash+${__nacre_dash:0:0*++__nacre_lines}${__nacre_dash#"${__nacre_dash#"${__nacre_entries[__nacre_lines]:=$(__nacre_start start)}"}"}}'
  __nacre_place || builtin true

  # The rest of the rc file may drop our entries, and the trap puts them back. A sourced
  # file cannot see an earlier trap, so it sets none if an array element can do without.
  if [[ -z $__nacre_has_array || -z ${FUNCNAME-} && ${#BASH_SOURCE[@]} -le 1 ]]; then
    [[ ${bash_preexec_imported-}${__bp_imported-} ]] || __nacre_chain_trap "$(builtin trap -p DEBUG)"
  elif __nacre_writable PS0; then
    PS0=${PS0-}'${__nacre_unprompted+${__nacre_dash#"${__nacre_dash#"${PROMPT_COMMAND[99]:=$__nacre_last}"}"}}'
  fi
fi
