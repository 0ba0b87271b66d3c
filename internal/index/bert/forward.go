package bert

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f32"
)

// pass is the memory for one text. Each matrix has a row for each token.
type pass struct {
	*shape
	tokens                            int
	state, query, key, value, context []float32
	hidden, gate                      []float32
	headQuery, headKeys, headValues   []float32
	attention                         []float32
}

// Embed gives a text's vector, of length one.
func (m *Model) Embed(text string) []float32 {
	p, _ := m.spare.Get().(*pass)
	if p == nil {
		p = &pass{shape: m.shape()}
	}
	defer m.spare.Put(p)
	ids, width := m.Tokens(text), int(p.width)
	p.tokens = len(ids)
	for _, matrix := range []*[]float32{&p.state, &p.query, &p.key, &p.value, &p.context} {
		zero(matrix, p.tokens*width)
	}
	zero(&p.hidden, p.tokens*int(p.inner))
	zero(&p.gate, int(p.inner))

	for i, id := range ids {
		f32.Add(row(p.state, i, width), row(m.words, int(id), width), row(m.positions, i, width))
		copy(row(p.context, i, width), m.firstType)
	}
	p.addAndNormalise(p.context, m.norm)
	for i := range m.layers {
		p.encode(&m.layers[i])
	}
	vector := slices.Clone(p.state[:width])
	for i := 1; i < p.tokens && !p.poolFirst; i++ {
		f32.Add(vector, vector, row(p.state, i, width))
	}
	f32.Normalize(vector, vector)
	return vector
}

func zero(array *[]float32, size int) { *array = append((*array)[:0], make([]float32, size)...) }

func row(matrix []float32, i, width int) []float32 { return matrix[i*width : (i+1)*width] }

func (p *pass) encode(l *layer) {
	l.query.apply(p.query, p.state)
	l.key.apply(p.key, p.state)
	l.value.apply(p.value, p.state)
	p.attend()
	l.mix.apply(p.value, p.context)
	p.addAndNormalise(p.value, l.mixNorm)
	l.up.apply(p.hidden, p.state)
	p.gelu()
	l.down.apply(p.value, p.hidden)
	p.addAndNormalise(p.value, l.downNorm)
}

// apply is where the time goes. It takes the weights a tile at a time, so that
// a tile is read from memory once and then serves every token from the nearest cache.
func (d dense) apply(out, in []float32) {
	const tileNumbers, kernelRows = 6 << 10, 4
	outputs := len(d.bias)
	inputs := len(d.weight) / outputs
	tokens, tile := len(in)/inputs, max(tileNumbers/inputs/kernelRows, 1)*kernelRows
	for first := 0; first < outputs; first += tile {
		rows := min(tile, outputs-first)
		for i := range tokens {
			f32.DotProductStrided(out[i*outputs+first:], d.weight[first*inputs:], row(in, i, inputs), rows, inputs, inputs)
		}
	}
	for i := range tokens {
		f32.Add(row(out, i, outputs), row(out, i, outputs), d.bias)
	}
}

// attend fills context. Rows are padded with zeros to the length at which the library's fast kernel starts.
func (p *pass) attend() {
	const kernelLength = 64
	padded := func(length int) int { return (length + kernelLength - 1) &^ (kernelLength - 1) }
	width, size := int(p.width), int(p.width/p.heads)
	across, along := padded(size), padded(p.tokens)
	zero(&p.headQuery, across)
	zero(&p.headKeys, p.tokens*across)
	zero(&p.headValues, size*along)
	zero(&p.attention, along)
	scores, scale := p.attention[:p.tokens], float32(1/math.Sqrt(float64(size)))
	for head := 0; head < width; head += size {
		for i := range p.tokens {
			copy(p.headKeys[i*across:], p.key[i*width+head:][:size])
			for j, number := range p.value[i*width+head:][:size] {
				p.headValues[j*along+i] = number
			}
		}
		for i := range p.tokens {
			copy(p.headQuery, p.query[i*width+head:][:size])
			f32.DotProductStrided(scores, p.headKeys, p.headQuery, p.tokens, across, across)
			f32.Affine(scores, scores, scale, -scale*f32.Max(scores))
			f32.ExpInPlace(scores)
			f32.Scale(scores, scores, 1/f32.Sum(scores))
			f32.DotProductStrided(p.context[i*width+head:], p.headValues, p.attention, size, along, along)
		}
	}
}

// gelu uses the usual approximation, x·sigmoid(1.5958·(x + 0.044715·x³)).
func (p *pass) gelu() {
	const slope = 1.5957691
	for x := range slices.Chunk(p.hidden, len(p.gate)) {
		f32.Mul(p.gate, x, x)
		f32.Affine(p.gate, p.gate, slope*0.044715, slope)
		f32.Mul(p.gate, p.gate, x)
		f32.SigmoidInPlace(p.gate)
		f32.Mul(x, x, p.gate)
	}
}

func (p *pass) addAndNormalise(change []float32, norm dense) {
	f32.Add(p.state, p.state, change)
	for x := range slices.Chunk(p.state, int(p.width)) {
		f32.AddScalar(x, x, -f32.Mean(x))
		f32.Scale(x, x, float32(1/math.Sqrt(float64(f32.SumOfSquares(x)/float32(len(x))+p.epsilon))))
		f32.FMA(x, x, norm.weight, norm.bias)
	}
}
