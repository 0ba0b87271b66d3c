//go:build integration

package bert

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tphakala/simd/f32"

	"nacre/internal/config"
	"nacre/internal/index/hub"
)

// It needs the hub, and a python3 on PATH that has sentence-transformers.
func TestAgreesWithSentenceTransformers(t *testing.T) {
	t.Setenv("HF_HOME", t.TempDir())
	name := config.Defaults().Semantic.Model
	needed, optional := Files()
	folder, err := hub.Model(name).Fetch(t.Context(), needed, optional, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	m, err := prepared(t, folder)
	if err != nil {
		t.Fatal(err)
	}
	texts := []string{
		"how did I free up docker disk space", "", `find . -name '*.log' -mtime +30 | xargs -0 rm -f && echo "$?" > ~/out`,
		`mv "Résumé final.pdf" Ångström/naïve/İstanbul/STRAßE`, "git commit -m '修复登录问题 ログインを直す 로그인 수정'",
		"echo Привет ΟΔΥΣΣΕΥΣ مرحبا नमस्ते 🎉 €5 — «x»", "a\tb\nc\u00a0d\u200be\x07f\u2028g",
		strings.Repeat("x", 150), strings.Repeat("kubectl get pods --all-namespaces ", 80),
	}
	input, _ := json.Marshal(texts)
	cmd := exec.Command("python3", "testdata/reference.py", name) // it shares the cache that Fetch filled
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	var want []struct {
		Tokens []uint32
		Vector []float32
	}
	if err != nil || json.Unmarshal(out, &want) != nil || len(want) != len(texts) {
		t.Fatalf("the reference failed: %v\n%.200s", err, out)
	}
	for i, text := range texts {
		cosine := f32.DotProduct(m.Embed(text), want[i].Vector)
		t.Logf("%.7f %.30q", cosine, text)
		if tokens := m.Tokens(text); !slices.Equal(tokens, want[i].Tokens) || !(cosine >= 0.9999) {
			t.Errorf("%q: the cosine is %v, and the tokens are %v for %v", text, cosine, tokens, want[i].Tokens)
		}
	}
}
