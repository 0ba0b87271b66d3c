# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # code is quoted on purpose; the bash files share their state
# nacre's hook for bash 3.2 and later. A run starts in __nacre_start and ends in __nacre_end.
#
#   prompt               line accepted              command     prompt again
#   __nacre_prepare  ->  PS0, then the DEBUG trap  ->  ...  ->  __nacre_stop, the user's
#                        (__nacre_accept)                       PROMPT_COMMAND, __nacre_prepare

# Runs "$@" with no tie to the terminal. Only for a subshell, where $! is not the user's.
# The subshell itself closes its output, or the shell would wait for the new process to do so.
__nacre_detach() {
  builtin trap '' HUP INT QUIT TSTP
  exec </dev/null >|/dev/null 2>&1
  __nacre_yield "$@" &
}

# Lets the shell have the processor, then runs "$@". A new pty is something that "read" can
# wait on. Before 5.2, "read" can miss so short a timeout and wait for ever.
__nacre_yield() {
  ((__nacre_version < 502)) || builtin read -r -t 0.003 </dev/ptmx || builtin true
  "$@"
}

__nacre_send() {
  [[ -x $__nacre_bin ]] || __nacre_bin=nacre
  [[ $__nacre_token ]] || builtin export NACRE_SHELL=$$
  exec "$__nacre_bin" record "$__nacre_root" bash "$__nacre_session" "$@"
}

# Succeeds if the user has turned the history file off.
__nacre_is_private() {
  [[ -z ${HISTFILE-} || ($HISTFILE == /dev/null && $__nacre_first_histfile != /dev/null) ]]
}

# Takes "start" or "hide", the time and the text.
__nacre_send_text() {
  local event=$1
  if __nacre_is_private; then event=hide; fi
  __nacre_send "$__nacre_lines" "$event" "$2" < <(builtin printf '%s\0' "$PWD" "${HISTFILE-}" "$3")
}

__nacre_send_entry() {
  local event=$1 now=$2 number text
  __nacre_entries[__nacre_lines]=$(__nacre_print_entry)
  __nacre_added "$__nacre_lines" || return 0
  if [[ $event == late ]]; then
    now=$(HISTTIMEFORMAT='%s ' builtin history 1)
    now=${now#*[0-9][* ] } now=${now%% *} event=start
  elif [[ $event == repeat ]]; then
    now=${__nacre_repeat[0]} PWD=${__nacre_repeat[1]} event=start
  fi
  __nacre_send_text "$event" "$now" "$text"
}

# Prints the line's entry. $1 is "start" or "hide", or "late" or "repeat" for a line
# that has already run. Only for a subshell.
__nacre_start() {
  local status=$? now=${EPOCHREALTIME-}
  __nacre_print_entry
  if [[ $__nacre_token && $1 == start ]]; then __nacre_mark_line; fi
  __nacre_detach __nacre_send_entry "$1" "$now"
  # The lines of a pasted block follow each other with no prompt between.
  ((__nacre_lines - 1 <= __nacre_prompted)) || __nacre_detach __nacre_end "$((__nacre_lines - 1))" "$now" "$status"
} 2>|/dev/null

# Takes the line, the time and the exit status.
__nacre_end() {
  local number text
  __nacre_added "$1" && __nacre_send "$1" end "$2" "$3"
}

# Starts a line that PS0 has not seen, if the history shows one.
__nacre_start_here() {
  local number text
  ((++__nacre_lines))
  __nacre_entries[__nacre_lines]=$(__nacre_start "$1")
  __nacre_added "$__nacre_lines" || __nacre_entries[__nacre_lines]='' __nacre_lines=$__nacre_prompted
}

# Runs in the shell itself once a line is accepted.
__nacre_accept() {
  ((__nacre_armed > 0)) || return 0
  __nacre_armed=$((__nacre_armed - 1))
  ((__nacre_lines > __nacre_prompted)) || __nacre_start_here "$1"
  if [[ $__nacre_guessing && $1 == start ]]; then
    if [[ ${__nacre_repeat[0]-} ]]; then __nacre_watch_for_repeat ''; else __nacre_watch_for_repeat first; fi
  fi
  if ((__nacre_lines > __nacre_prompted)) || [[ $BASH_COMMAND == *history* || ${__nacre_repeat[0]-} ]]; then __nacre_armed=0; fi
  __nacre_restore_rules
}

# Notes that the command is over, with status $1.
__nacre_stop() {
  __nacre_status=$1 __nacre_stopped=${EPOCHREALTIME-}
  [[ -z $__nacre_token ]] || __nacre_mark stop
  if [[ ${__nacre_repeat[0]-} ]]; then
    __nacre_lines=$__nacre_prompted
    __nacre_entries=([__nacre_lines]=.)
    __nacre_start_here repeat
    __nacre_repeat=()
  elif [[ $__nacre_has_ps0 ]] || (($1 == 258)); then # 258 is a syntax error
    __nacre_accept hide
  else # the trap misses (subshells) and function definitions
    __nacre_accept late
  fi
  __nacre_armed=0
}

# Ends the run, whose status is $1 unless __nacre_stop had a truer one, and gets ready for the next line.
__nacre_prepare() {
  [[ $__nacre_status ]] || __nacre_stop "$1"
  ((__nacre_version < 501)) || __nacre_status=$1
  __nacre_restore_rules
  __nacre_misplaced='' __nacre_has_ps0=1 __nacre_stamped='' __nacre_guessing=''
  __nacre_place || __nacre_misplaced=1
  __nacre_join_ps0 || __nacre_has_ps0=
  ((__nacre_prompted)) || __nacre_first_prompt
  [[ -z ${HISTTIMEFORMAT-} ]] || __nacre_writable HISTTIMEFORMAT || __nacre_stamped=1

  [[ -z $__nacre_token ]] || __nacre_mark prompt "$__nacre_status" "$PWD"

  local entry
  entry=$(
    __nacre_print_entry
    ((__nacre_lines <= __nacre_prompted)) || __nacre_detach __nacre_end "$__nacre_lines" "$__nacre_stopped" "$__nacre_status"
  )
  __nacre_prompted=$((++__nacre_lines)) __nacre_status='' __nacre_trapped='' __nacre_commands=0
  __nacre_entries=([__nacre_lines]="$entry")
  builtin declare -ft __nacre_prompt
  __nacre_lift_rules
  # Bash 3 cannot tell a "bind -x" key from a hidden line, so there a line gets several tries.
  __nacre_armed=$((__nacre_version < 400 ? 20 : 1))
} 2>|/dev/null

__nacre_first_prompt() {
  __nacre_first_histfile=${HISTFILE-}
  builtin unset __nacre_unprompted
  [[ $__nacre_token ]] || (__nacre_detach __nacre_send 0 open '')
  __nacre_bind_keys || builtin true
}

# The DEBUG trap. It passes $? on to a trap that was there before.
__nacre_debug() {
  local status=$?
  if [[ ${FUNCNAME[1]-}${BLE_VERSION-}${COMP_LINE+x}${READLINE_LINE+x} || $BASH_SUBSHELL != 0 ]]; then
    return "$status"
  elif [[ $BASH_COMMAND == *__nacre_* ]]; then
    # A traced function would run this trap again for each of its commands.
    [[ $BASH_COMMAND != "$__nacre_last" ]] || { __nacre_trapped=1 && builtin declare -f +t __nacre_prompt; }
  elif [[ ${PROMPT_COMMAND-} == "$BASH_COMMAND"* ]] && __nacre_opens_prompt_command; then
    __nacre_stop "$status"
    # Nothing else will prepare the next line if our entry was dropped or cannot be added.
    [[ ${PROMPT_COMMAND[*]} == *"$__nacre_last"* ]] || __nacre_prepare "$status"
  elif ((__nacre_armed > 0)); then
    if ((__nacre_lines > __nacre_prompted)); then
      __nacre_accept start
    elif [[ -z $__nacre_misplaced || ${PROMPT_COMMAND[*]-} != *"$BASH_COMMAND"* ]]; then
      if [[ $__nacre_has_ps0 ]]; then __nacre_accept hide; else __nacre_accept start; fi
    fi
  elif [[ $__nacre_status ]]; then
    return "$status"
  elif ((__nacre_prompted == 0)); then
    __nacre_place || builtin true
  elif ((++__nacre_commands == 50)); then # a loop, which the trap would slow down
    [[ $__nacre_misplaced ]] || __nacre_leave_trap "$(builtin trap -p DEBUG)"
  elif [[ $__nacre_guessing ]]; then
    __nacre_watch_for_repeat ''
  fi
  return "$status"
}

# The first entry of a PROMPT_COMMAND that is a string. Like the last, it does
# nothing when another tool runs a copy from a function of its own.
__nacre_precmd() {
  local status=$?
  [[ $__nacre_status${FUNCNAME[1]-}${BLE_VERSION-} ]] || __nacre_stop "$status"
  return "$status"
} 2>|/dev/null

# The last entry of PROMPT_COMMAND.
__nacre_prompt() {
  local status=$?
  if [[ ${BLE_VERSION-} ]]; then
    __nacre_join_ble
  elif [[ ${FUNCNAME[1]-} ]]; then
    return "$status"
  elif __nacre_has_bash_preexec; then
    __nacre_join_bash_preexec "$status"
  else
    [[ $__nacre_trapped ]] || __nacre_join_trap "$(builtin trap -p DEBUG)"
    __nacre_prepare "$status"
  fi
} 2>|/dev/null
# Only a traced function can see or remove the trap.
builtin declare -ft __nacre_prompt __nacre_debug __nacre_join_trap __nacre_leave_trap

if [[ $- == *i* && -z ${__nacre_entries[*]+loaded} ]]; then
  __nacre_token=
  [[ -z $__nacre_settings ]] || __nacre_attach
  __nacre_entries=('') __nacre_rules=() __nacre_known=() __nacre_repeat=()
  __nacre_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
  __nacre_session=$__nacre_seed-$$-$RANDOM
  builtin export NACRE_SESSION="$__nacre_session"
  # Lines and prompts share one count; __nacre_prompted is that of the latest prompt.
  __nacre_lines=0 __nacre_prompted=0 __nacre_armed=0 __nacre_unprompted=1
  __nacre_status='' __nacre_trapped='' __nacre_stamped='' __nacre_has_ps0='' __nacre_guessing=''
  __nacre_place || builtin true

  # The rest of the rc file may drop our entries, and the trap puts them back. A sourced
  # file cannot see an earlier trap, so it sets none where PS0 can add an array element.
  if ((__nacre_version < 501)) || [[ -z ${FUNCNAME-} && ${#BASH_SOURCE[@]} -le 1 ]]; then
    __nacre_has_bash_preexec || [[ ${BLE_VERSION-} ]] || __nacre_join_trap "$(builtin trap -p DEBUG)"
  elif __nacre_writable PS0; then
    PS0=${PS0-}'${__nacre_unprompted+${__nacre_dash#"${__nacre_dash#"${PROMPT_COMMAND[99]:=$__nacre_last}"}"}}'
  fi
fi
