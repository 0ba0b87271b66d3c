# nacre's hook for fish. A run starts in __nacre_start and ends in __nacre_end.

# Takes the event, and at an end the exit status and the duration. The recorder gets our input.
function __nacre_send
    set -l bin $__nacre_bin
    if not builtin test -x $bin
        command -q nacre; or return 0
        set bin nacre
    end
    set -l users_pid $last_pid
    set -l users_mode interactive
    status is-full-job-control; and set users_mode full
    status is-no-job-control; and set users_mode none
    # In a process group of its own, it is spared Ctrl-C and the hang-up after "exit".
    status job-control full
    set -p bin $__nacre_nice
    set -lx NACRE_SHELL
    set -q __nacre_token; or set NACRE_SHELL $fish_pid
    command $bin record $__nacre_root fish $__nacre_session $__nacre_runs $argv[1] '' $argv[2..-1] >/dev/null 2>&1 &
    builtin disown $last_pid 2>/dev/null
    status job-control $users_mode
    set -g last_pid $users_pid
end

function __nacre_stopped_jobs
    set -lx LC_ALL C
    builtin jobs | builtin string replace -rf '^\d+\t(\d+)\t([^\t]*\t)?stopped\t.*' '$1'
end

# Takes the line that has just returned.
function __nacre_was_stopped
    set -l stopped (__nacre_stopped_jobs)
    for job in $stopped
        builtin contains $job $__nacre_stopped; or return 0
    end
    set -q stopped[1]; and builtin string match -qr '^fg\b' -- $argv[1]; and builtin test "$stopped" = "$__nacre_stopped"
end

function __nacre_start --on-event fish_preexec
    set -g __nacre_running 0
    set -q __nacre_token; and __nacre_mark hide
    set -g __nacre_stopped
    builtin jobs -q; and set __nacre_stopped (__nacre_stopped_jobs)
    # fish saves none of these, so they need no tombstone.
    builtin test -n "$fish_private_mode"; and return 0
    if builtin functions -q fish_should_add_to_history
        fish_should_add_to_history $argv[1]; or return 0
    else if builtin string match -q -- ' *' $argv[1]
        return 0
    end

    set -l name fish
    set -q fish_history; and set name "$fish_history"
    builtin test -n "$name"; or return 0
    builtin test "$name" = default; and set name fish
    set -g __nacre_runs (builtin math $__nacre_runs + 1)
    set -g __nacre_running 1
    set -g __nacre_generation $status_generation
    builtin printf '%s\0' $PWD "$__fish_user_data_dir/$name"_history $argv[1] | __nacre_send start
    set -q __nacre_token; and __nacre_mark_start $argv[1]
end

function __nacre_end --on-event fish_postexec
    set -l exit_status $status
    builtin test "$__nacre_running" = 1; or set -q __nacre_token; or return 0
    # After "set", "cmd &" or Ctrl-Z, $status is still that of an earlier line.
    set -q status_generation; and builtin test $status_generation = "$__nacre_generation"; and set exit_status 0
    builtin jobs -q; and __nacre_was_stopped $argv[1]; and set exit_status stopped
    set -q __nacre_token; and __nacre_mark prompt $exit_status $PWD
    builtin test "$__nacre_running" = 1; or return 0
    set -g __nacre_running 0
    __nacre_send end $exit_status "$CMD_DURATION" </dev/null
end

if status is-interactive; and not set -q __nacre_session
    builtin test -z "$__nacre_settings"; or __nacre_attach
    set -g __nacre_session $__nacre_seed-$fish_pid-(builtin random)
    set -gx NACRE_SESSION $__nacre_session
    set -g __nacre_runs 0
    set -g __nacre_nice (command -s nice) # lets the shell have the processor first

    function __nacre_first_prompt --on-event fish_prompt
        builtin functions -e __nacre_first_prompt
        if set -q __nacre_token
            __nacre_mark prompt '' $PWD
        else
            __nacre_send open </dev/null
        end
        __nacre_bind_keys
    end
end
