# Tells a recorder where each command's output starts and ends; see terminal/mark.go.
# It is part of the hook only while output is kept.

# Takes the kind of mark and its further fields.
function __nacre_mark
    begin
        builtin printf '\e]7717;%s;%s\x1f%s\x1f%s' $__nacre_token $argv[1] $__nacre_session $__nacre_runs
        for field in $argv[2..-1]
            if builtin string match -qr '[\a\e\x18\x1a\x1f]' -- $field
                set field (builtin string replace -ra '[\a\e\x18\x1a\x1f]' ' ' -- $field | builtin string collect)
            end
            builtin printf '\x1f%s' $field
        end
        builtin printf '\a'
    end >/dev/tty 2>/dev/null
end

function __nacre_mark_start
    set -l settings
    for name in (builtin string split ' ' $__nacre_settings)
        set -a settings "$name=$$name"
    end
    __nacre_mark start $fish_pid $PWD $argv[1] '' $settings
end

# Finds or starts this terminal's recorder. A shell that has been used is never replaced.
function __nacre_attach
    builtin test -t 1 -a -t 2 -a -x $__nacre_bin; or return 0
    set -l when late
    __nacre_is_starting; and set when starting
    # Under "nacre init fish | source", our own input is the pipe.
    set -l answer (command $__nacre_bin terminal attach $__nacre_root $fish_pid $when <&2 2>/dev/null | builtin string split ' ')
    switch "$answer[1]"
        case mark file
            set -g __nacre_token $answer[2]
        case wrap
            set -lx NACRE_START $answer[2]
            exec $__nacre_bin terminal wrap $__nacre_root
    end
end

function __nacre_is_starting
    set -lx LC_ALL C
    set -lx LANGUAGE
    status stack-trace | builtin string match -q '*called during startup'
end

