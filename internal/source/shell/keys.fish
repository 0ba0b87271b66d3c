# Ctrl-R for fish. The picker's reply is described in cli/interactive.go.

function __nacre_in_vi
    builtin string match -qr '_(vi|hybrid)_' -- "$fish_key_bindings"
end

# Takes the widget's words after the keymap, the line, and nacre's arguments.
function __nacre_ask
    set -l bin $__nacre_bin
    if not builtin test -x $bin
        command -q nacre; or return 1
        set bin nacre
    end
    set -lx __NACRE_LINE (builtin string sub -l 2000 -- $argv[2])
    set -lx __NACRE_WIDGET "emacs $argv[1]"
    __nacre_in_vi; and set __NACRE_WIDGET "vi $argv[1]"
    command $bin --root "$__nacre_root" $argv[3..-1] 2>&1
end

# Takes "up" for the up arrow. It fails if the picker did.
function __nacre_pick
    set -l IFS \n
    set -l line (builtin commandline)
    __nacre_take_reply (__nacre_ask "$argv" "$line" search --interactive)
end

# The repaint moves up over as many rows as the prompt and the line have.
function __nacre_make_room
    set -l line (builtin commandline)
    builtin printf '%.0s\n' (fish_prompt) $line[2..-1] >/dev/tty
end

# Takes the reply's lines. If it is an error, it shows that and fails.
function __nacre_take_reply
    set -l reply $argv
    set -q reply[1]; or return 1
    builtin printf '\e[?2004h' >/dev/tty # bracketed paste, which nacre turned off
    builtin commandline -f repaint

    builtin test "$reply[1]" = keep; and return 0
    if not builtin contains -- "$reply[1]" edit run
        builtin printf '\n%s' "$reply" >/dev/tty
        __nacre_make_room
        return 1
    end
    builtin commandline -r -- $reply[3..-2]
    set -l cursor 0
    for line in $reply[3..-2]
        set -l parts $line
        builtin test -n "$reply[2]"; and set parts (builtin string split -m 1 -- $reply[2] $line)
        set cursor (builtin math $cursor + (builtin string length -- "$parts[1]") + 1)
        set -q parts[2]; and break
    end
    builtin commandline -C (builtin math $cursor - 1)
    builtin test $reply[1] = run; and builtin commandline -f execute
    return 0
end

function __nacre_search
    __nacre_pick; and return
    if builtin contains history-pager (builtin bind --function-names)
        builtin commandline -f history-pager
    else
        builtin commandline -f history-search-backward
    end
end

function __nacre_up
    if builtin commandline --search-mode; or builtin commandline --paging-mode; or builtin test (builtin commandline --line) -gt 1
        up-or-search
    else
        __nacre_pick up; or up-or-search
    end
end

function __nacre_bind_keys
    set -l up up
    builtin string match -q '3.*' $version; and set up \e\[A \eOA
    for mode in default insert
        builtin test $__nacre_picker_ctrl_r = true; and builtin bind -M $mode \cr __nacre_search
        for key in $up
            builtin test $__nacre_picker_up_arrow = true; and builtin bind -M $mode $key __nacre_up
        end
    end
    builtin functions -q __nacre_bind_question; and __nacre_bind_question
end
