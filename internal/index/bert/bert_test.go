package bert

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tphakala/simd/f32"

	"nacre/internal/testkit/tinymodel"
)

func load(t testing.TB, files map[string]string) (*Model, error) {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return prepared(t, dir)
}

func prepared(t testing.TB, folder string) (*Model, error) {
	path := filepath.Join(t.TempDir(), "prepared")
	if err := Prepare(folder, path); err != nil {
		return nil, err
	}
	m, err := Open(path)
	if err == nil {
		t.Cleanup(m.Close)
	}
	return m, err
}

func mustLoad(t testing.TB, files map[string]string) *Model {
	m, err := load(t, files)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTokens(t *testing.T) {
	files := tinymodel.Quiet(1)
	saved := maps.Clone(files)
	saved["vocab.txt"] = "\ufeff" + strings.TrimSpace(strings.ReplaceAll(files["vocab.txt"], "\n", "\r\n"))
	saved["config.json"] = "\ufeff" + files["config.json"]
	for _, m := range []*Model{mustLoad(t, files), mustLoad(t, saved)} {
		for text, want := range map[string]string{
			"":                       "",
			"Git\tSTATUS -sb":        "git status - s ##b",
			"playing CAFÉ":           "play ##ing cafe",
			"日本git":                  "日 本 git",
			"gi\x00t\u200b\xff жук":  "git [UNK]",
			"[SEP]":                  "[ s ##e ##p ]",
			strings.Repeat("a", 101): "[UNK]",
		} {
			var pieces []string
			for _, id := range m.Tokens(text) {
				pieces = append(pieces, tinymodel.Vocabulary()[id])
			}
			if !slices.Equal(pieces, strings.Fields("[CLS] "+want+" [SEP]")) {
				t.Errorf("%q: got %q, want %q", text, pieces, want)
			}
		}
	}
}

// textbook is BERT with no tiles, padding or approximation.
func textbook(tensors map[string][]float32, ids []uint32) []float32 {
	const width, size = tinymodel.Width, tinymodel.Width / tinymodel.Heads
	type matrix = [][]float64
	linear := func(name string, in matrix) (out matrix) {
		weights := tensors[name+".weight"]
		for _, x := range in {
			var y []float64
			for o, bias := range tensors[name+".bias"] {
				y = append(y, float64(bias))
				for i := range x {
					y[o] += x[i] * float64(weights[o*len(x)+i])
				}
			}
			out = append(out, y)
		}
		return out
	}
	addAndNorm := func(name string, state, change matrix) {
		for n, x := range state {
			var mean, square float64
			for i := range x {
				x[i] += change[n][i]
				mean, square = mean+x[i]/width, square+x[i]*x[i]/width
			}
			for i := range x {
				x[i] = (x[i]-mean)/math.Sqrt(square-mean*mean)*float64(tensors[name+".LayerNorm.weight"][i]) + float64(tensors[name+".LayerNorm.bias"][i])
			}
		}
	}
	state, rest := make(matrix, len(ids)), make(matrix, len(ids))
	for n, id := range ids {
		for i := range width {
			state[n] = append(state[n], float64(tensors["embeddings.word_embeddings.weight"][int(id)*width+i]))
			rest[n] = append(rest[n], float64(tensors["embeddings.position_embeddings.weight"][n*width+i]+tensors["embeddings.token_type_embeddings.weight"][i]))
		}
	}
	addAndNorm("embeddings", state, rest)
	for l := range tinymodel.Layers {
		layer := fmt.Sprint("encoder.layer.", l)
		q, k, v := linear(layer+".attention.self.query", state), linear(layer+".attention.self.key", state), linear(layer+".attention.self.value", state)
		context := make(matrix, len(ids))
		for n := range ids {
			context[n] = make([]float64, width)
			for head := 0; head < width; head += size {
				weights, total := make([]float64, len(ids)), 0.0
				for other := range ids {
					for i := head; i < head+size; i++ {
						weights[other] += q[n][i] * k[other][i] / math.Sqrt(size)
					}
					total += math.Exp(weights[other])
				}
				for other := range ids {
					for i := head; i < head+size; i++ {
						context[n][i] += math.Exp(weights[other]) / total * v[other][i]
					}
				}
			}
		}
		addAndNorm(layer+".attention.output", state, linear(layer+".attention.output.dense", context))
		hidden := linear(layer+".intermediate.dense", state)
		for _, x := range hidden {
			for i := range x {
				x[i] *= (1 + math.Erf(x[i]/math.Sqrt2)) / 2
			}
		}
		addAndNorm(layer+".output", state, linear(layer+".output.dense", hidden))
	}
	vector := make([]float32, width)
	for _, x := range state {
		for i := range x {
			vector[i] += float32(x[i])
		}
	}
	f32.Normalize(vector, vector)
	return vector
}

func TestEmbedAgreesWithTheTextbook(t *testing.T) {
	tensors := tinymodel.Tensors(1, 0.15)
	m := mustLoad(t, tinymodel.Files(tensors))
	// A short text follows a long one, whose memory it reuses.
	for _, text := range []string{strings.Repeat("docker ps -a ", 200), "", "git status", strings.Repeat("list x ", 33)} {
		if cosine := f32.DotProduct(m.Embed(text), textbook(tensors, m.Tokens(text))); !(cosine > 0.9999) {
			t.Errorf("%.20q: the cosine is %v", text, cosine)
		}
	}
}

func TestPrepareNamesWhatIsWrong(t *testing.T) {
	good := tinymodel.Quiet(1)
	for want, change := range map[string][2]string{
		"model.safetensors":   {"model.safetensors", good["model.safetensors"][:100_000]},
		`type "mpnet"`:        {"config.json", `{"model_type": "mpnet"}`},
		"sizes":               {"config.json", `{"model_type": "bert"}`},
		"config.json":         {"config.json", "<html>"},
		"WordPiece":           {"vocab.txt", "a\nb\n"},
		"lacks encoder.layer": {"config.json", strings.Replace(good["config.json"], `layers": 2`, `layers": 3`, 1)},
	} {
		files := maps.Clone(good)
		files[change[0]] = change[1]
		if _, err := load(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func FuzzTokens(f *testing.F) {
	m := mustLoad(f, tinymodel.Quiet(1))
	f.Add("Café 日本 \xff--x=1")
	f.Fuzz(func(t *testing.T, text string) {
		if ids := m.Tokens(text); len(ids) < 2 || len(ids) > tinymodel.Positions || int(slices.Max(ids)) >= len(tinymodel.Vocabulary()) {
			t.Errorf("%q gives %v", text, ids)
		}
	})
}
