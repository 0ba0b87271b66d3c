package llm

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

// apiKey finds the key where the user said that it is, and nowhere else.
type apiKey struct {
	variable, command string
	found             atomic.Pointer[string]
}

func (k *apiKey) known() string {
	if key := k.found.Load(); key != nil {
		return *key
	}
	return ""
}

// get gives nothing if the user named no key.
func (k *apiKey) get(ctx context.Context) (string, error) {
	if key := k.known(); key != "" || k.variable == "" && k.command == "" {
		return key, nil
	}
	key := strings.TrimSpace(os.Getenv(k.variable))
	if key == "" && k.command == "" {
		return "", failure(Settings, "the variable that llm.api_key_env names is empty here; export it, or set llm.api_key_command")
	}
	if key == "" {
		var err error
		if key, err = firstLineOf(ctx, k.command); err != nil {
			return "", failure(Settings, "llm.api_key_command failed: %v; run it yourself to see why", err)
		}
	}
	if key == "" || strings.ContainsFunc(key, func(char rune) bool { return char <= ' ' || char > '~' }) {
		return "", failure(Settings, "the API key is empty, or holds a space or a character that no key has; %s", checkKey)
	}
	k.found.Store(&key)
	return key, nil
}

// firstLineOf runs a command. Password managers print notes after the first line.
func firstLineOf(ctx context.Context, command string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	shell, flag := "/bin/sh", "-c"
	if runtime.GOOS == "windows" {
		shell, flag = "cmd", "/C"
	}
	var out head
	cmd := exec.CommandContext(ctx, shell, flag, command)
	cmd.Stdout, cmd.WaitDelay = &out, time.Second
	// An agent that the command starts may keep its output open, which is no failure.
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Success()) {
		return "", err
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(string(out), byteOrderMark), "\n")
	return strings.TrimSpace(line), nil
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const most = 16 << 10
	*h = append(*h, data[:min(len(data), most-len(*h))]...)
	return len(data), nil
}
