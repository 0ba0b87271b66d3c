// Package tinymodel makes a BERT model with random weights and a few tldr pages, for tests with no network.
//
// Its layers change little, so texts are near each other if they share words.
package tinymodel

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"nacre/internal/testkit"
)

// The model's sizes.
const (
	Width     = 128
	Inner     = 64
	Heads     = 4
	Layers    = 2
	Positions = 128
)

// Vocabulary spells any other word by the letter. Its last words are those that nacre calibrates a model with.
func Vocabulary() []string {
	pieces := strings.Fields(`[PAD] [UNK] [CLS] [SEP] list block devices show all docker remove unused data tidy system manage
		storage lsdev git status make cafe 日 本 ##ing play purple elephant
		rotate log files weekly bees pollinate apple trees spring she sang two songs wedding interest rates fell sharply last quarter`)
	for char := '!'; char <= '~'; char++ {
		pieces = append(pieces, string(char), "##"+string(char))
	}
	return pieces
}

// Tensors gives the weights by name. Those of the layers have this spread.
func Tensors(seed uint64, spread float64) map[string][]float32 {
	random, tensors := rand.New(rand.NewPCG(seed, 0)), map[string][]float32{}
	fill := func(name string, size int, mean, spread float64) {
		for range size {
			tensors[name] = append(tensors[name], float32(mean+spread*random.NormFloat64()))
		}
	}
	dense := func(name string, outputs, inputs int) {
		fill(name+".weight", outputs*inputs, 0, spread)
		fill(name+".bias", outputs, 0, spread)
	}
	norm := func(name string) {
		fill(name+".LayerNorm.weight", Width, 1, spread)
		fill(name+".LayerNorm.bias", Width, 0, spread)
	}
	fill("embeddings.word_embeddings.weight", len(Vocabulary())*Width, 0, 1)
	// The end mark undoes the start mark, or every text would have them in common.
	for words, i := tensors["embeddings.word_embeddings.weight"], 0; i < Width; i++ {
		words[3*Width+i] = -words[2*Width+i]
	}
	fill("embeddings.position_embeddings.weight", Positions*Width, 0, spread)
	fill("embeddings.token_type_embeddings.weight", 2*Width, 0, spread)
	norm("embeddings")
	for i := range Layers {
		layer := fmt.Sprint("encoder.layer.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			dense(layer+".attention."+name, Width, Width)
		}
		dense(layer+".intermediate.dense", Inner, Width)
		dense(layer+".output.dense", Width, Inner)
		norm(layer + ".attention.output")
		norm(layer + ".output")
	}
	return tensors
}

// Files gives the model's folder, by file name.
func Files(tensors map[string][]float32) map[string]string {
	header, data := map[string]any{}, []byte{}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		start := len(data)
		data, _ = binary.Append(data, binary.LittleEndian, tensors[name])
		header[name] = map[string]any{"dtype": "F32", "shape": []int{len(tensors[name])}, "data_offsets": []int{start, len(data)}}
	}
	text, _ := json.Marshal(header)
	return map[string]string{
		"model.safetensors": string(slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data)),
		"vocab.txt":         strings.Join(Vocabulary(), "\n") + "\n",
		"config.json": fmt.Sprintf(`{"model_type": "bert", "hidden_size": %d, "intermediate_size": %d, "num_attention_heads": %d,
			"num_hidden_layers": %d, "max_position_embeddings": %d}`, Width, Inner, Heads, Layers, Positions),
	}
}

// Quiet is the files of a model whose layers change little.
func Quiet(seed uint64) map[string]string { return Files(Tensors(seed, 0.005)) }

// Zip gives an archive of files.
func Zip(files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, _ := archive.Create(name) // writing to memory does not fail
		_, _ = file.Write([]byte(files[name]))
	}
	_ = archive.Close()
	return out.String()
}

// Pages is an archive that describes lsdev and docker system.
func Pages() string {
	return Zip(map[string]string{
		"linux/lsdev.md":          "# lsdev\n\n> List block devices.\n\n- Show all storage devices:\n\n`lsdev {{[-a|--all]}}`\n",
		"common/docker-system.md": "# docker system\n\n> Manage data.\n\n- Remove unused data:\n\n`docker system tidy`\n",
	})
}

// Write puts a model in a folder of a home, and gives its path.
func Write(home *testkit.Home, folder string, files map[string]string) string {
	for name, content := range files {
		home.Write(folder+"/"+name, content)
	}
	return home.Path(folder)
}

// Enable turns search by meaning on, and waits for its vectors.
func Enable(home *testkit.Home) {
	home.Run("config", "set", "semantic.model", Write(home, "model", Quiet(1)))
	home.Run("config", "set", "semantic.tldr", home.Write("tldr.zip", Pages()))
	home.Run("config", "set", "semantic.enabled", "true") // config enable would leave a maintainer running beside the test
	home.Run("maintain")
}
