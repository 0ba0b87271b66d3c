# nacre's hook for zsh. A run starts in __nacre_start and ends in __nacre_end.
# It is parsed with the user's options: sh_glob allows no (a|b), and ignore_braces no bare exec {name}.

# Takes the event, its time and an exit status; a start also sends the caller's $text.
# It forks twice: a child of the shell itself would change $!, and its SIGCHLD could
# interrupt a write and so lose the prompt. With posix_traps the second keeps ignoring
# the signals, and its "read" is a pause that lets the shell have the processor first.
# No comment may go inside $(...), which zsh reads again with the user's options.
__nacre_send() {
  [[ $__nacre_store ]] && __nacre_mark_event "$@" && return 0
  builtin true "$(
    [[ $__nacre_token ]] || builtin export NACRE_SHELL=$$
    builtin setopt posix_traps
    builtin trap '' HUP INT QUIT TSTP
    exec </dev/null >|/dev/null 2>&1
    {
      builtin read -t 0.003 </dev/ptmx
      [[ -x $__nacre_bin ]] || __nacre_bin=nacre
      [[ $1 == end || $1 == open ]] || exec < <(builtin printf '%s\0' "$PWD" "${HISTFILE-}" "$text")
      exec "$__nacre_bin" record "$__nacre_root" zsh "$__nacre_session" "$__nacre_runs" "$@"
    } &!
  )"
}

# Is __nacre_send, put off until the prompt is drawn and no key is waiting. /dev/null is always ready.
__nacre_send_soon() {
  if [[ $__nacre_store || ! -o zle ]]; then
    __nacre_send "$@"
  else
    __nacre_flush
    __nacre_held=("$@")
    builtin eval 'exec {__nacre_ready}</dev/null'
    builtin zle -F "$__nacre_ready" __nacre_flush
  fi
}

__nacre_flush() {
  builtin emulate -L zsh
  ((${#__nacre_held})) || return 0
  local -a event=("${__nacre_held[@]}")
  __nacre_held=()
  builtin zle -F "$__nacre_ready" 2>|/dev/null
  builtin eval 'exec {__nacre_ready}<&-'
  __nacre_send "${event[@]}"
}

# Takes "start" or "hide", and the line. A line that zsh will not save needs no tombstone.
__nacre_start() {
  [[ -o hist_ignore_space && $2 == ' '* ]] && return 0
  # The pattern is read with the user's options.
  [[ -n ${HISTORY_IGNORE-} && $2 == ${~HISTORY_IGNORE} ]] && return 0
  builtin emulate -L zsh
  local event=$1 text=$2
  if [[ ${HISTFILE:-/dev/null} != /dev/null ]]; then
    __nacre_had_histfile=1
  elif ((__nacre_had_histfile)); then
    event=hide
  fi
  # Each module that is loaded before the first prompt delays it.
  ((__nacre_runs++)) || builtin zmodload -F zsh/datetime p:EPOCHREALTIME 2>|/dev/null
  [[ $event == start ]] && __nacre_running=1
  __nacre_send "$event" "${EPOCHREALTIME-}"
}

__nacre_end() {
  __nacre_running=0
  __nacre_send_soon end "${EPOCHREALTIME-}" "$1"
}

__nacre_accept() {
  builtin emulate -L zsh
  __nacre_line=("${1%$'\n'}")
  return 0
}

__nacre_preexec() {
  local line=${1:-$3}
  __nacre_flush
  # HIST_REDUCE_BLANKS takes the space that hides a line off before we get it here.
  [[ ${__nacre_line[*]-} == ' '* && $line != ' '* ]] && line=" $line"
  __nacre_start start "$line"
  builtin emulate -L zsh
  __nacre_line=()
  [[ -z $__nacre_token ]] || __nacre_mark_start "$line" "$3"
  # The rc file may have assigned to the list after we joined it.
  ((${precmd_functions[(Ie)__nacre_precmd]})) || precmd_functions+=(__nacre_precmd)
}

__nacre_precmd() {
  local exit_status=$?
  __nacre_flush
  # A comment or a syntax error never runs, but does reach the history file.
  [[ ${__nacre_line[*]-} != *[^[:space:]]* ]] || __nacre_start hide "${__nacre_line[*]}"
  builtin emulate -L zsh
  __nacre_line=()
  [[ -z $__nacre_token ]] || __nacre_mark_prompt "$exit_status"
  ((__nacre_running)) && __nacre_end "$exit_status"
  ((__nacre_prompted)) && return 0
  __nacre_prompted=1
  [[ $__nacre_token ]] || __nacre_send_soon open ''
  [[ ${HISTFILE:-/dev/null} != /dev/null ]] && __nacre_had_histfile=1
  ((${preexec_functions[(Ie)__nacre_preexec]})) || preexec_functions+=(__nacre_preexec)
  __nacre_bind_keys
  return 0
}

() {
  builtin emulate -L zsh
  # An array is never exported, so this one shows that this very shell has the hook.
  [[ -o interactive ]] && ((!${+__nacre_line})) || return 0
  builtin typeset -g __nacre_token= __nacre_store=
  [[ -z $__nacre_settings ]] || __nacre_attach
  builtin typeset -ga __nacre_line __nacre_held
  builtin typeset -gi __nacre_ready __nacre_runs=0 __nacre_running=0 __nacre_prompted=0 __nacre_had_histfile=0
  builtin typeset -g __nacre_session=$__nacre_seed-$$-$RANDOM
  builtin typeset -gx NACRE_SESSION=$__nacre_session
  # Loading add-zsh-hook would take longer than all the rest of this file.
  builtin typeset -ga zshaddhistory_functions preexec_functions precmd_functions zshexit_functions
  zshaddhistory_functions+=(__nacre_accept)
  preexec_functions+=(__nacre_preexec)
  precmd_functions+=(__nacre_precmd)
  zshexit_functions+=(__nacre_flush)
}
