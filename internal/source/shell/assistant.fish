# The ? key for fish. The reply is described in cli/ai.go.

function __nacre_question
    set -l line (builtin commandline)
    # While a command runs, the prompt is that of "read".
    if builtin test -n "$line"; or builtin test "$__nacre_running" = 1; or builtin commandline --paging-mode
        builtin commandline -i '?'
        return
    end
    set -l IFS \n
    set -l reply (__nacre_ask fish '' ai)
    if builtin test "$reply[1]" = below
        set -e reply[1]
        __nacre_make_room
    end
    __nacre_take_reply $reply; or builtin commandline -i '?'
end

function __nacre_bind_question
    builtin bind -M insert '?' __nacre_question
    __nacre_in_vi; or builtin bind -M default '?' __nacre_question
end
