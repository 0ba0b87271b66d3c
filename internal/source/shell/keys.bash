# shellcheck shell=bash disable=SC2154 # the settings are put before this file
# Ctrl-R for bash. The picker's reply is described in cli/interactive.go.
#
# A function that "bind -x" runs cannot accept the line or start readline's search. So
# Ctrl-R is a macro of two keys that nobody types: the first runs the picker, which
# binds the second to whatever should follow.

# Takes the widget's words, the line, and nacre's arguments. Only for a subshell.
__nacre_ask() {
  [[ -x $__nacre_bin ]] || __nacre_bin=$(builtin type -P nacre) || return 0
  builtin export __NACRE_WIDGET="$1" __NACRE_LINE="${2:0:2000}"
  exec "$__nacre_bin" --root "$__nacre_root" "${@:3}"
}

# Binds in each keymap. It does not insist on the builtin, which ble.sh has to replace.
__nacre_bind() {
  bind -m emacs "$@"
  bind -m vi-insert "$@"
  ((BASH_VERSINFO[0] < 4)) || bind -m vi-command "$@" # where bash 3's macros could not type
} 2>|/dev/null

__nacre_then() { __nacre_bind "\"\\C-x\\C-_0\": $1"; }

# Takes the readline function to fall back on, and "up" for the up arrow.
__nacre_pick() {
  local keymap=emacs reply next='""'
  [[ ! -o vi ]] || keymap='vi'
  reply=$(__nacre_ask "$keymap ${2-}" "${READLINE_LINE-${__nacre_typed[0]-}}" search --interactive 2>&1 </dev/null) || builtin true
  __nacre_typed=()
  __nacre_take_reply || next=$1
  __nacre_then "$next"
}

# Acts on the caller's $reply, and may set its $next. If the reply is an error, it shows that and fails.
__nacre_take_reply() {
  local mask text before
  [[ $(builtin bind -v 2>&1) != *'enable-bracketed-paste on'* ]] || builtin printf '\e[?2004h' >|/dev/tty
  case $reply in
    keep$'\n'*) ;;
    edit$'\n'* | run$'\n'*)
      [[ $reply != run* ]] || next=accept-line
      reply=${reply#*$'\n'}
      mask=${reply%%$'\n'*}
      text=${reply:${#mask}+1:${#reply}-${#mask}-3} before=$text
      [[ -z $mask ]] || before=${text%%"$mask"*}
      if ((BASH_VERSINFO[0] > 3)); then
        READLINE_LINE=$text
        __nacre_point_after "$before"
      else
        __nacre_retype
      fi
      ;;
    *)
      [[ -z $reply ]] || builtin printf '%s\n' "$reply" >|/dev/tty
      return 1
      ;;
  esac
}

# Before bash 5, READLINE_POINT counts bytes.
__nacre_point_after() {
  ((BASH_VERSINFO[0] > 4)) || local LC_ALL=C
  READLINE_POINT=${#1}
}

# Sets the caller's $before to the text before the cursor.
__nacre_before_point() {
  ((BASH_VERSINFO[0] > 4)) || local LC_ALL=C
  before=${READLINE_LINE:0:READLINE_POINT}
}

__nacre_search() { __nacre_pick reverse-search-history; }

__nacre_up() {
  local before='' row above
  [[ -z ${READLINE_LINE-} ]] || __nacre_before_point
  if [[ $before == *$'\n'* ]]; then
    row=${before##*$'\n'} before=${before%$'\n'*} above=${before##*$'\n'}
    __nacre_point_after "${before:0:${#before}-${#above}}${above:0:${#row}}"
    __nacre_then '""'
  else
    __nacre_pick previous-history up
  fi
}

# Bash 3 has no READLINE_LINE. It shows a completion function the line, up to any ; or |,
# so a macro puts this function's name in front, completes, and takes it all out again.
__nacre_q() { __nacre_typed=("${COMP_LINE#__nacre_q }") COMPREPLY=(x); }

# In bash 3 the choice is typed by a macro. This turns the caller's $text, $before and $next into one.
__nacre_retype() {
  local macro='\C-x\C-_1' rest=${text:${#before}} byte i
  for byte in $(builtin printf %s "$text" | builtin command -p od -An -v -to1); do
    [[ $byte == [23]* ]] || macro=$macro'\C-x\C-_2'
    macro=$macro\\$byte
  done
  for ((i = 0; i < ${#rest}; i++)); do macro=$macro'\C-x\C-_3'; done
  [[ $next != accept-line ]] || macro=$macro'\C-x\C-_4'
  next=\"$macro\"
}

__nacre_bind_keys() {
  [[ -o emacs || -o vi ]] || return 0
  local read_line='' number=0 name
  if ((BASH_VERSINFO[0] < 4)); then
    for name in kill-whole-line quoted-insert backward-char accept-line set-mark beginning-of-line complete exchange-point-and-mark; do
      __nacre_bind "\"\\C-x\\C-_$((++number))\": $name"
    done
    builtin complete -o nospace -F __nacre_q __nacre_q
    read_line='\C-x\C-_5\C-x\C-_6__nacre_q \C-x\C-_7\C-h\C-h\C-h\C-h\C-h\C-h\C-h\C-h\C-h\C-h\C-h\C-x\C-_8'
  fi
  # Before bash 4.3, "bind -x" takes two bytes at most.
  __nacre_bind -x '"\C-x\C-^": __nacre_search'
  __nacre_bind -x '"\C-x\C-]": __nacre_up'
  [[ $__nacre_picker_ctrl_r != true ]] || __nacre_bind '"\C-r": "'"$read_line"'\C-x\C-^\C-x\C-_0"'
  if [[ $__nacre_picker_up_arrow == true ]]; then
    __nacre_bind '"\e[A": "'"$read_line"'\C-x\C-]\C-x\C-_0"'
    __nacre_bind '"\eOA": "'"$read_line"'\C-x\C-]\C-x\C-_0"'
  fi
  if builtin declare -F __nacre_bind_question >|/dev/null; then __nacre_bind_question; fi
}
