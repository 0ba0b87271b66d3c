package llm

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"strings"

	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// Task says which side of a search a text is on. Some models were trained to be told.
type Task int

// The tasks.
const (
	Document Task = iota
	Query
)

const (
	embedBatch = 32
	// A server refuses a whole batch for one text over its model's window, which
	// is often 512 tokens, and a byte of a command can be a token.
	longestEmbedded = 480
)

// Embed gives a vector of length 1 for each text, in order and all of one size.
// It adds the model's task prefix, and reads only the start of a long text.
func (c *Client) Embed(ctx context.Context, model string, task Task, texts []scrub.Text) ([][]float32, error) {
	if !c.backend.embeds {
		return nil, failure(Settings, "the backend %s gives no embeddings; set llm.backend to openai, and make the chat model a named one", c.settings.Backend)
	}
	var vectors [][]float32
	prefix := TaskPrefix(model, task)
	for batch := range slices.Chunk(texts, embedBatch) {
		input := make([]string, len(batch))
		for i, text := range batch {
			input[i] = cmp.Or(prefix+visible.Cut(text.String(), longestEmbedded), " ") // an empty one is refused
		}
		more, err := c.embed(ctx, model, input)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	for _, vector := range vectors {
		if len(vector) != len(vectors[0]) || !normalise(vector) {
			return nil, c.garbled("sent vectors that are missing, zero or of different sizes", "check that the model is an embedding model")
		}
	}
	return vectors, nil
}

func (c *Client) embed(ctx context.Context, model string, input []string) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	if err := c.exchangeJSON(ctx, "/embeddings", object{"model": model, "input": input}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Data) != len(input) {
		return nil, c.garbled("sent "+visible.Count(len(reply.Data), "vector")+" for "+visible.Count(len(input), "text"), checkURL)
	}
	// The sort is stable for a server that gives no indexes.
	sort.SliceStable(reply.Data, func(a, b int) bool { return reply.Data[a].Index < reply.Data[b].Index })
	vectors := make([][]float32, len(input))
	for i, item := range reply.Data {
		vectors[i] = item.Embedding
	}
	return vectors, nil
}

// TaskPrefix gives what a model's makers say to put before a document or a query.
func TaskPrefix(model string, task Task) string {
	switch name := strings.ToLower(model); {
	case strings.Contains(name, "nomic-embed-text"):
		return [2]string{"search_document: ", "search_query: "}[task]
	case strings.Contains(name, "e5-") && !strings.Contains(name, "instruct"):
		return [2]string{"passage: ", "query: "}[task]
	}
	return ""
}

// normalise scales a vector to length 1, if it has a direction.
func normalise(vector []float32) bool {
	var squares float64
	for _, value := range vector {
		squares += float64(value) * float64(value)
	}
	length := math.Sqrt(squares)
	for i, value := range vector {
		vector[i] = float32(float64(value) / length)
	}
	return length > 0
}
