# shellcheck shell=bash disable=SC2154 # hook.bash sets the state
# Bash tells a hook what was typed only through its history list. So the last entry
# is noted in __nacre_entries at each prompt and after each line, and a line counts
# if it changed. Text is kept in arrays, which "set -a" cannot export.

# Assigning to a read-only variable would abort the whole hook.
__nacre_writable() {
  if [[ ${!1+set} ]]; then builtin eval "$1=\${$1}"; else builtin unset -v "$1"; fi
} 2>|/dev/null

# Prints the last entry, and a dot that keeps its final newlines. Only for a subshell.
__nacre_print_entry() {
  [[ $__nacre_stamped || -z ${HISTTIMEFORMAT-} ]] || HISTTIMEFORMAT=
  builtin history 1
  builtin printf .
}

# Sets the caller's $number and $text from entry $1, leaving BASH_REMATCH alone.
__nacre_parse() {
  local entry=${__nacre_entries[$1]-} stamp=
  number=${entry:0:24}
  [[ $number == *[0-9][*\ ]\ * ]] || return 1
  number=${number%%[0-9][* ] *}
  # A read-only HISTTIMEFORMAT cannot be turned off, so its width is skipped.
  [[ -z $__nacre_stamped ]] || builtin printf -v stamp "%($HISTTIMEFORMAT)T" -1 2>|/dev/null
  text=${entry:${#number}+3+${#stamp}}
  text=${text:0:${#text}-2}
  number=$((${entry:0:${#number}+1}))
}

# Succeeds if line $1 was added to the history, and parses its entry.
__nacre_added() {
  [[ ${__nacre_entries[$1 - 1]-} ]] || return 1
  __nacre_parse "$(($1 - 1))" || number=0 text=
  local number_before=$number text_before=$text
  __nacre_parse "$1" && { ((number > number_before)) || [[ $text != "$text_before" ]]; }
}

# Under ignoredups, erasedups or HISTIGNORE's "&", a repeat leaves the history as
# a hidden line does. So those rules alone are lifted while a line is typed, and
# __nacre_restore_rules applies them before it runs. Hiding rules stay in force.
__nacre_lift_rules() {
  local control=${HISTCONTROL-} ignore=:${HISTIGNORE-}:
  [[ $control == *dups* || $control == *both* || $ignore == *:\&:* ]] || return 0
  __nacre_guessing=1
  # Bash 3 miscounts the lines that it has to save once one is deleted.
  ((BASH_VERSINFO[0] > 3)) && __nacre_writable HISTCONTROL && __nacre_writable HISTIGNORE || return 0
  __nacre_guessing=
  __nacre_rules=("${HISTCONTROL-}" "${HISTIGNORE-}" "${HISTCONTROL+set}" "${HISTIGNORE+set}")
  control=${control//ignoreboth/ignorespace} control=${control//ignoredups}
  HISTCONTROL=${control//erasedups} HISTIGNORE=${ignore//:&:/:}
}

# Spares most lines the work below.
__nacre_may_be_duplicate() {
  ((__nacre_lines > __nacre_prompted)) || return 1
  local before=${__nacre_entries[__nacre_lines - 1]-}
  [[ ${__nacre_rules[0]} == *erasedups* || ${__nacre_entries[__nacre_lines]-} == *"${before#*[0-9][* ] }" ]]
}

__nacre_restore_rules() {
  [[ ${__nacre_rules[2]+lifted} ]] || return 0
  local number text added=
  if __nacre_may_be_duplicate && __nacre_added "$__nacre_lines"; then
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

# Where the rules cannot be lifted, a line that left the history alone is a repeat
# if each command that it runs belongs to the last entry. That is known only once
# it is over. This sees each command; $1 is set for a line's first.
__nacre_watch_for_repeat() {
  local number text
  if ((__nacre_lines > __nacre_prompted)) && __nacre_added "$__nacre_lines"; then
    # Aliases and redirections reach the trap in other words than were typed.
    [[ -z $1 ]] || __nacre_known=("$text" "$BASH_COMMAND")
    [[ ${__nacre_known[0]-} == *"$BASH_COMMAND"* ]] || __nacre_known[0]=${__nacre_known[0]-}$'\n'$BASH_COMMAND
  elif [[ $1 ]] && __nacre_parse "$__nacre_prompted"; then
    [[ ${__nacre_known[0]-} == "$text"* ]] || __nacre_known=("$text" "$text")
    __nacre_repeat=()
    if [[ $BASH_COMMAND == "${__nacre_known[1]}" || $text == "$BASH_COMMAND"[\;\&\|]* || $text == "$BASH_COMMAND "[\;\&\|]* ]]; then
      __nacre_repeat=("${EPOCHREALTIME:-$(builtin command -p date +%s)}" "$PWD")
    fi
  elif [[ ${__nacre_known[0]-} != *"$BASH_COMMAND"* ]]; then
    __nacre_repeat=()
  fi
}
