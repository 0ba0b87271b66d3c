package bert

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/tphakala/simd/f32"

	"nacre/internal/testkit/tinymodel"
)

// Each input is laid over a sound model's: its settings, and its header's entry for one tensor.
func FuzzPrepare(f *testing.F) {
	files, dir := tinymodel.Quiet(1), f.TempDir()
	weights := files["model.safetensors"]
	end := 8 + binary.LittleEndian.Uint64([]byte(weights))
	f.Add(`"num_attention_heads":1,"max_seq_length":3`, `"__metadata__":{}`, "a\r\n")
	f.Add(`"layer_norm_eps":-9`, `"__metadata__":{}`, "")
	f.Add(`"num_hidden_layers":4294967295`, `"embeddings.LayerNorm.bias":{"dtype":"F32","shape":[2],"data_offsets":[9,1]}`, "")
	f.Add(`"hidden_act":"gelu"`, `"z":null`, "")
	f.Fuzz(func(t *testing.T, settings, tensor, word string) {
		header := weights[8:end-1] + "," + tensor + "}"
		for name, content := range map[string]string{
			"config.json": files["config.json"], "sentence_bert_config.json": "{" + settings + "}",
			"vocab.txt":         word + files["vocab.txt"],
			"model.safetensors": string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + weights[end:],
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if Prepare(dir, filepath.Join(dir, "prepared")) != nil {
			return
		}
		m, err := Open(filepath.Join(dir, "prepared"))
		if err != nil {
			t.Fatal("it was prepared, and then:", err)
		}
		defer m.Close()
		if length := float64(f32.SumOfSquares(m.Embed("git status " + word))); !(math.Abs(length-1) < 0.01) {
			t.Errorf("its vector has the length %v", length)
		}
	})
}
