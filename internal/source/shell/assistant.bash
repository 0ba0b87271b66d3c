# shellcheck shell=bash disable=SC2154,SC2034 # it shares its state with keys.bash
# The ? key for bash 4 and later, made as Ctrl-R is. The reply is described in cli/ai.go.

# A continued line, and "read -e", come after a line that the history has taken.
__nacre_at_empty_prompt() {
  [[ -z $READLINE_LINE ]] && [[ ${BLE_VERSION-} || $(__nacre_print_entry) == "${__nacre_entries[__nacre_prompted]-}" ]]
}

__nacre_question() {
  local keymap=emacs reply='' next='""' before
  if __nacre_at_empty_prompt; then
    [[ ! -o vi ]] || keymap='vi'
    reply=$(__nacre_ask "$keymap bash" '' ai 2>&1 </dev/null) || builtin true
    [[ $reply != below$'\n'* ]] || builtin printf '\n' >|/dev/tty
    reply=${reply#below$'\n'}
  fi
  if [[ -z $reply ]] || ! __nacre_take_reply; then
    __nacre_before_point
    READLINE_LINE="$before?${READLINE_LINE:${#before}}"
    __nacre_point_after "$before?"
  fi
  __nacre_then "$next"
}

__nacre_bind_question() {
  ((BASH_VERSINFO[0] > 3)) || return 0
  local keymap
  for keymap in emacs vi-insert; do
    bind -m "$keymap" -x '"\C-x\C-\\": __nacre_question'
    bind -m "$keymap" '"?": "\C-x\C-\\\C-x\C-_0"'
  done
} 2>|/dev/null
