// Package hub downloads a model from the Hugging Face hub, into the cache that other clients share.
//
// It follows HF_ENDPOINT, HF_HOME, HF_HUB_CACHE, HF_HUB_OFFLINE, HF_HUB_DOWNLOAD_TIMEOUT, HF_TOKEN,
// HF_TOKEN_PATH and HF_HUB_DISABLE_IMPLICIT_TOKEN.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/safefile"
)

const commitHeader = "X-Repo-Commit"

// Model is a repository's name, such as sentence-transformers/all-MiniLM-L6-v2.
type Model string

// Valid reports whether the hub could have this name.
func (m Model) Valid() bool {
	return regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`).MatchString(string(m))
}

// URL is the model's page.
func (m Model) URL() string {
	return strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/") + "/" + string(m)
}

func home() string {
	return config.ExpandHome(cmp.Or(os.Getenv("HF_HOME"), filepath.Join(config.XDG("XDG_CACHE_HOME", ".cache"), "huggingface")))
}

// Cache is the directory that holds models.
func Cache() string {
	return config.ExpandHome(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home(), "hub")))
}

func (m Model) path(parts ...string) string {
	return filepath.Join(Cache(), "models--"+strings.ReplaceAll(string(m), "/", "--"), filepath.Join(parts...))
}

func isOn(variable string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv(variable)))
}

func token() string {
	if isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return ""
	}
	saved, _ := safefile.ReadText(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home(), "token"))) // most people have none
	return strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved)))
}

// Cached gives the model's folder if the cache has all these files of it.
func (m Model) Cached(files []string) (folder string, ok bool) {
	commit, err := os.ReadFile(m.path("refs", "main"))
	folder = m.path("snapshots", strings.TrimSpace(string(commit)))
	return folder, err == nil && !slices.ContainsFunc(files, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err != nil
	})
}

// Fetch downloads files of one commit, and gives their folder. The last needed
// file comes last of all, so that Cached never finds a folder that was left unfinished.
func (m Model) Fetch(ctx context.Context, needed, optional []string, progress Progress) (folder string, err error) {
	if isOn("HF_HUB_OFFLINE") {
		return "", errors.New("it is not in the cache, and HF_HUB_OFFLINE is set")
	}
	commit := "main"
	for _, name := range slices.Concat(needed[:1], optional, needed[1:]) {
		place := func(headers http.Header) string {
			if given := headers.Get(commitHeader); folder == "" && regexp.MustCompile(`^[0-9a-f]{40}$`).MatchString(given) {
				commit = given
			}
			folder = m.path("snapshots", commit)
			return filepath.Join(folder, name)
		}
		err := download(ctx, m.URL()+"/resolve/"+commit+"/"+name, token(), place, progress)
		if err != nil && (slices.Contains(needed, name) || !errors.Is(err, errNotFound)) {
			return "", fmt.Errorf("%s: %w", name, err)
		}
	}
	return folder, safefile.Write(m.path("refs", "main"), []byte(commit))
}
