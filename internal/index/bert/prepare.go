package bert

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"nacre/internal/index/mapped"
	"nacre/internal/safefile"
)

// Files are the files of a model's folder that Prepare needs, and those that it reads if they are there.
func Files() (needed, optional []string) {
	return []string{"config.json", "vocab.txt", "model.safetensors"},
		[]string{"tokenizer_config.json", "sentence_bert_config.json", "1_Pooling/config.json"}
}

// settings gathers the fields of all the folder's JSON files.
type settings struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	Positioning  string  `json:"position_embedding_type"`
	Width        uint32  `json:"hidden_size"`
	Inner        uint32  `json:"intermediate_size"`
	Heads        uint32  `json:"num_attention_heads"`
	Layers       uint32  `json:"num_hidden_layers"`
	Positions    uint32  `json:"max_position_embeddings"`
	Epsilon      float32 `json:"layer_norm_eps"`
	MostTokens   uint32  `json:"max_seq_length"`
	LowerCase    bool    `json:"do_lower_case"`
	StripAccents *bool   `json:"strip_accents"`
	PoolFirst    bool    `json:"pooling_mode_cls_token"`
}

func readShape(folder string) (shape, error) {
	s := settings{Activation: "gelu", Positioning: "absolute", Epsilon: 1e-12, LowerCase: true}
	_, optional := Files()
	lowerCase := true
	for i, name := range append([]string{"config.json"}, optional...) {
		text, err := safefile.ReadText(filepath.Join(folder, name))
		if i > 0 && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err = cmp.Or(err, json.Unmarshal(text, &s)); err != nil {
			return shape{}, fmt.Errorf("%s: %w", name, err)
		}
		if name == "tokenizer_config.json" { // a later file has the same key, for a step before the tokenizer
			lowerCase = s.LowerCase
		}
	}
	if s.Type != "bert" || !strings.HasPrefix(s.Activation, "gelu") || s.Positioning != "absolute" {
		return shape{}, fmt.Errorf("it is of type %q, with %s and %s positions, and nacre runs only BERT with gelu and absolute positions", s.Type, s.Activation, s.Positioning)
	}
	mostTokens := min(cmp.Or(s.MostTokens, s.Positions), s.Positions)
	if min(s.Width, s.Inner, s.Heads, s.Layers) == 0 || s.Width%s.Heads != 0 || mostTokens < 3 || s.Epsilon < 0 || s.Epsilon > 1 {
		return shape{}, errors.New("config.json does not give the sizes of a BERT model")
	}
	return shape{
		width: s.Width, inner: s.Inner, heads: s.Heads, layers: s.Layers, mostTokens: mostTokens, epsilon: s.Epsilon,
		lowerCase: lowerCase, stripAccents: *cmp.Or(s.StripAccents, &lowerCase), poolFirst: s.PoolFirst,
	}, nil
}

// Prepare reads a model in the layout of the sentence-transformers library, and writes it to path.
func Prepare(folder, path string) error {
	s, err := readShape(folder)
	if err != nil {
		return err
	}
	m := &Model{shapes: []shape{s}}
	if err := m.readVocabulary(filepath.Join(folder, "vocab.txt")); err != nil {
		return err
	}
	if err := m.readWeights(filepath.Join(folder, "model.safetensors")); err != nil {
		return fmt.Errorf("model.safetensors: %w", err)
	}
	return mapped.Save(path, m.columns())
}

func (m *Model) readVocabulary(path string) error {
	text, err := safefile.ReadText(path)
	if err != nil {
		return err
	}
	s, ids := m.shape(), map[string]uint32{}
	for line := range strings.Lines(string(text)) {
		ids[strings.TrimRight(line, "\r\n")] = s.vocabulary
		s.vocabulary++
	}
	for _, piece := range slices.Sorted(maps.Keys(ids)) {
		m.pieces.Append(piece)
		m.pieceIDs = append(m.pieceIDs, ids[piece])
	}
	if !m.Knows("[CLS]") || !m.Knows("[SEP]") || !m.Knows("[UNK]") {
		return errors.New("vocab.txt is not a WordPiece vocabulary")
	}
	s.start, s.end, s.unknown = ids["[CLS]"], ids["[SEP]"], ids["[UNK]"]
	return nil
}

func (m *Model) readWeights(path string) error {
	file, err := mapped.Map(path)
	if err != nil {
		return err
	}
	defer file.Close()
	tensors, err := safetensors.Deserialize(file.Bytes)
	if err != nil {
		return err
	}
	m.weights = make([]float32, 0, len(file.Bytes)/4)
	m.assemble(func(name string, size int) ([]float32, bool) {
		tensor, found := tensors.Tensor(name)
		if !found {
			tensor, found = tensors.Tensor("bert." + name)
		}
		// Only the first rows of a table of embeddings are used.
		switch have := len(tensor.Data()) / 4; {
		case !found:
			err = fmt.Errorf("it lacks %s", name)
		case tensor.DType() != safetensors.F32:
			err = fmt.Errorf("%s is %v, and nacre reads only F32", name, tensor.DType())
		case have < size, have > size && !strings.HasSuffix(name, "_embeddings.weight"):
			err = fmt.Errorf("%s has %d numbers, where %d were expected", name, have, size)
		default:
			m.weights = append(m.weights, mapped.Cast[float32](tensor.Data())[:size]...)
		}
		return nil, err == nil
	})
	return err
}
