package llm

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

// credentials prove to a server who asks.
type credentials interface {
	// sign gives the secret to send, if there is one, and sets any headers that go with it.
	sign(ctx context.Context, header http.Header) (string, error)
	// renew follows a 401, and says whether there is now another secret than the refused one.
	renew(ctx context.Context, refused string) (bool, error)
	// remedy says what to do when the server refuses them.
	remedy() string
}

// apiKey finds the key where the user said that it is, and nowhere else.
type apiKey struct {
	variable, command string
	mutex             sync.Mutex // so that requests which arrive together run the command once
	found             string
}

func (k *apiKey) remedy() string { return checkKey }

func (k *apiKey) sign(ctx context.Context, _ http.Header) (key string, err error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.found == "" && k.variable+k.command != "" {
		k.found, err = k.find(ctx)
	}
	return k.found, err
}

// renew runs the command again, since it may print a token that expires.
func (k *apiKey) renew(ctx context.Context, refused string) (bool, error) {
	k.mutex.Lock()
	if k.found == refused {
		k.found = ""
	}
	k.mutex.Unlock()
	key, err := k.sign(ctx, nil)
	return key != refused, err
}

func (k *apiKey) find(ctx context.Context) (string, error) {
	key := strings.TrimSpace(os.Getenv(k.variable))
	if key == "" && k.command == "" {
		return "", failure(Credentials, "the key's variable (llm.api_key_env) is empty here; export it, or set llm.api_key_command")
	}
	if key == "" {
		var err error
		if key, err = firstLineOf(ctx, k.command); err != nil {
			return "", failure(Credentials, "llm.api_key_command failed: %v; run it yourself to see why", err)
		}
	}
	if key == "" || strings.ContainsFunc(key, func(char rune) bool { return char <= ' ' || char > '~' }) {
		return "", failure(Credentials, "the API key is empty, or holds a space or a character that no key has; %s", checkKey)
	}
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
