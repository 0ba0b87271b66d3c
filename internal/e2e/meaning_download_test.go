package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"nacre/internal/testkit/tinymodel"
)

// mockHub redirects to the weights as the real one does. Fault names a way for it to go wrong.
func mockHub(t *testing.T, fault *atomic.Value) string {
	files, routes := tinymodel.Quiet(1), http.NewServeMux()
	routes.HandleFunc("/sentence-transformers/all-MiniLM-L6-v2/resolve/{commit}/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Repo-Commit", strings.Repeat("c", 40))
		switch content, found := files[r.PathValue("name")]; {
		case !found || fault.Load() == "gone":
			http.NotFound(w, r)
		case r.PathValue("name") == "model.safetensors":
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
			http.Redirect(w, r, "/weights", http.StatusFound)
		default:
			fmt.Fprint(w, content)
		}
	})
	routes.HandleFunc("/weights", func(w http.ResponseWriter, _ *http.Request) {
		content := files["model.safetensors"]
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		switch fault.Load() {
		case "cut":
			content = content[:len(content)/2]
		case "changed":
			content = content[:len(content)-4] + "oops"
		}
		fmt.Fprint(w, content)
	})
	routes.HandleFunc("/tldr.zip", func(w http.ResponseWriter, _ *http.Request) {
		if fault.Load() == "portal" {
			fmt.Fprint(w, "<html>Log in to use this network</html>")
		} else {
			fmt.Fprint(w, tinymodel.Pages())
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEnablingSemanticDownloads(t *testing.T) {
	var fault atomic.Value
	home := homeWithCommands(t)
	hub := mockHub(t, &fault)
	home.Env = append(home.Env, "HF_ENDPOINT="+hub, "HF_HOME="+home.Path("hf"))
	home.Run("config", "set", "semantic.tldr", hub+"/tldr.zip")

	for name, said := range map[string]string{"cut": "cut short", "changed": "checksum", "gone": "404"} {
		fault.Store(name)
		wantSaid(home, 1, said, "config enable semantic")
		wantSaid(home, 1, "is not installed; run: nacre config enable semantic", "search --mode semantic remove unused data")
	}
	// The pages came, so descriptions are searched by keyword.
	wantMatches(home, "--mode hybrid remove unused data", "meaning docker system tidy")

	fault.Store("")
	wantSaid(home, 0, "downloading the model from "+hub+"/sentence-transformers/all-MiniLM-L6-v2", "config enable semantic")
	home.Run("maintain")
	home.Read("hf/hub/models--sentence-transformers--all-MiniLM-L6-v2/snapshots/" + strings.Repeat("c", 40) + "/vocab.txt")
	wantMatches(home, "--mode semantic --limit 1 remove unused data", "meaning docker system tidy")

	fault.Store("portal")
	home.Env = append(home.Env, "HF_HUB_OFFLINE=1")
	home.Run("config", "set", "semantic.tldr", hub+"/tldr.zip?again")
	wantSaid(home, 0, "works without them, but less well", "config enable semantic")
	home.Run("maintain")
	wantSaid(home, 0, "tldr pages are not installed", "search --mode semantic docker system")
	wantMatches(home, "--mode semantic --limit 1 status git", "meaning git status")
}
