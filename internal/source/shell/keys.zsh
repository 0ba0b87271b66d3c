# Ctrl-R for zsh. The picker's reply is described in cli/interactive.go.

# Takes the widget's words, the line, and nacre's arguments. Only for a subshell.
__nacre_ask() {
  [[ -x $__nacre_bin ]] || __nacre_bin=nacre
  builtin whence -p -- "$__nacre_bin" >|/dev/null || return 0
  builtin export __NACRE_WIDGET=$1 __NACRE_LINE=${2[1,2000]}
  exec "$__nacre_bin" --root "$__nacre_root" "${@[3,-1]}"
}

# Takes the widget to fall back on, and "up" for the up arrow. Sets the caller's $next to the widget that follows.
__nacre_pick() {
  builtin emulate -L zsh
  local keymap=emacs reply
  __nacre_flush # the key may have been typed ahead
  [[ $WIDGET == *-vi ]] && keymap=vi
  reply=$(__nacre_ask "$keymap ${2-}" "$BUFFER" search --interactive 2>&1 </dev/null)
  __nacre_take_reply || next=$1
}

# Acts on the caller's $reply, and may set its $next. If the reply is an error, it shows that and fails.
__nacre_take_reply() {
  local mask
  builtin print -rn -- "${zle_bracketed_paste[1]-}" >|/dev/tty
  case $reply in
    keep$'\n'*) ;;
    edit$'\n'* | run$'\n'*)
      [[ $reply == run* ]] && next=accept-line
      reply=${reply#*$'\n'}
      mask=${reply%%$'\n'*}
      BUFFER=${reply[${#mask}+2,-3]}
      CURSOR=${#BUFFER}
      [[ -z $mask ]] || CURSOR=${#${BUFFER%%"$mask"*}}
      ;;
    *)
      [[ -z $reply ]] || { builtin zle -I && builtin print -r -- "$reply" >|/dev/tty; }
      return 1
      ;;
  esac
  return 0
}

# The next widget runs out here, with the user's own options.
__nacre_search() {
  local next=
  __nacre_pick history-incremental-search-backward
  [[ -z $next ]] || builtin zle "$next"
}

__nacre_up() {
  local next=
  if [[ $LBUFFER == *$'\n'* ]]; then next=up-line; else __nacre_pick up-line-or-history up; fi
  [[ -z $next ]] || builtin zle "$next"
}

_zsh_autosuggest_strategy_nacre() {
  builtin emulate -L zsh
  suggestion=$(__nacre_ask suggest "$1" search --interactive 2>|/dev/null </dev/null)
}

# assistant.zsh replaces this, if it is loaded.
__nacre_bind_question() { }

__nacre_bind_keys() {
  builtin emulate -L zsh
  local keymap vi
  # A widget's name tells the keymap, as asking zsh would take a fork.
  for keymap vi in emacs '' viins -vi vicmd -vi; do
    [[ $__nacre_picker_ctrl_r == true ]] && builtin bindkey -M $keymap '^R' nacre-search$vi
    [[ $__nacre_picker_up_arrow == true ]] && builtin bindkey -M $keymap '^[[A' nacre-up$vi '^[OA' nacre-up$vi
  done
  if [[ $__nacre_picker_autosuggest == true ]]; then
    ZSH_AUTOSUGGEST_STRATEGY=(nacre ${${=ZSH_AUTOSUGGEST_STRATEGY:-history}:#nacre})
  fi
  __nacre_bind_question
}

if [[ -o interactive && -o zle ]]; then
  builtin zle -N nacre-search __nacre_search
  builtin zle -N nacre-search-vi __nacre_search
  builtin zle -N nacre-up __nacre_up
  builtin zle -N nacre-up-vi __nacre_up
fi
