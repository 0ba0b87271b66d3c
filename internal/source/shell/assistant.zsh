# The ? key for zsh. The reply is described in cli/ai.go.

# Sets the caller's $next to the widget that follows.
__nacre_chat() {
  builtin emulate -L zsh
  local keymap=emacs reply
  __nacre_flush # the key may have been typed ahead
  [[ $WIDGET == *-vi ]] && keymap=vi
  reply=$(__nacre_ask "$keymap zsh" '' ai 2>&1 </dev/null)
  if [[ $reply == below$'\n'* ]]; then builtin zle -I; else builtin zle reset-prompt; fi
  reply=${reply#below$'\n'}
  __nacre_take_reply || next=self-insert
}

__nacre_question() {
  local next=self-insert
  if [[ -z $BUFFER && $CONTEXT == start ]]; then
    next=
    __nacre_chat
  fi
  [[ -z $next ]] || builtin zle "$next"
}

__nacre_bind_question() {
  builtin zle -N nacre-question __nacre_question
  builtin zle -N nacre-question-vi __nacre_question
  builtin bindkey -M emacs '?' nacre-question
  builtin bindkey -M viins '?' nacre-question-vi
  # Any other widget would end the search.
  builtin bindkey -M isearch '?' self-insert
}
