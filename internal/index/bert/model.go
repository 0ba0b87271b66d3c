// Package bert turns text into a vector with a BERT sentence model, on the CPU and without cgo.
//
// [Prepare] rewrites a model's folder as one file, which [Open] maps and need not parse.
package bert

import (
	"slices"
	"strconv"
	"sync"

	"nacre/internal/index/mapped"
)

// Model is safe for concurrent use.
type Model struct {
	mapped.File
	shapes   []shape // one
	pieces   mapped.Strings
	pieceIDs []uint32
	weights  []float32

	words, positions, firstType []float32
	norm                        dense
	layers                      []layer
	spare                       sync.Pool // of *pass
}

type shape struct {
	width, inner, heads, layers uint32
	vocabulary, mostTokens      uint32
	start, end, unknown         uint32 // token ids
	epsilon                     float32
	lowerCase, stripAccents     bool
	poolFirst                   bool // the vector is the first token's, not the mean
}

// dense is a linear layer with a row of weights for each output, or a normalisation with one weight for each.
type dense struct{ weight, bias []float32 }

type layer struct{ query, key, value, mix, mixNorm, up, down, downNorm dense }

func (m *Model) shape() *shape { return &m.shapes[0] }

func (m *Model) columns() []mapped.Column {
	return slices.Concat(m.pieces.Columns(), []mapped.Column{mapped.Of(&m.shapes), mapped.Of(&m.pieceIDs), mapped.Of(&m.weights)})
}

// Open maps a file that Prepare wrote.
func Open(path string) (m *Model, err error) {
	m = &Model{}
	if m.File, err = mapped.Open(path, m.columns()); err != nil {
		return nil, err
	}
	rest := m.weights
	take := func(_ string, size int) (tensor []float32, ok bool) {
		if size > len(rest) {
			return nil, false
		}
		tensor, rest = rest[:size], rest[size:]
		return tensor, true
	}
	if len(m.shapes) != 1 || !m.assemble(take) {
		m.Close()
		return nil, mapped.ErrDamaged
	}
	return m, nil
}

// assemble asks for each tensor by its usual name, in the order of our file, until one is missing.
func (m *Model) assemble(source func(name string, size int) ([]float32, bool)) (ok bool) {
	ok = true
	take := func(name string, size int) (tensor []float32) {
		if ok {
			tensor, ok = source(name, size)
		}
		return tensor
	}
	part := func(name string, outputs, inputs int) dense {
		return dense{take(name+".weight", outputs*inputs), take(name+".bias", outputs)}
	}
	s := m.shape()
	width, inner := int(s.width), int(s.inner)
	m.words = take("embeddings.word_embeddings.weight", int(s.vocabulary)*width)
	m.positions = take("embeddings.position_embeddings.weight", int(s.mostTokens)*width)
	m.firstType = take("embeddings.token_type_embeddings.weight", width)
	m.norm = part("embeddings.LayerNorm", width, 1)
	for i := 0; ok && i < int(s.layers); i++ {
		name := "encoder.layer." + strconv.Itoa(i)
		m.layers = append(m.layers, layer{
			query: part(name+".attention.self.query", width, width), key: part(name+".attention.self.key", width, width),
			value: part(name+".attention.self.value", width, width), mix: part(name+".attention.output.dense", width, width),
			mixNorm: part(name+".attention.output.LayerNorm", width, 1), up: part(name+".intermediate.dense", inner, width),
			down: part(name+".output.dense", width, inner), downNorm: part(name+".output.LayerNorm", width, 1),
		})
	}
	return ok
}
