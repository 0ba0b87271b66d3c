package mockmodel

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
)

// Name is the one model that the server lists. It answers to any.
const Name = "mock"

func (s *Server) models(w http.ResponseWriter, r *http.Request) {
	s.record(Request{Header: r.Header})
	fmt.Fprint(w, encode(object{"data": []any{object{"id": Name}}}))
}

// embeddings counts words into buckets, so that texts which share words are near each other.
func (s *Server) embeddings(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.record(Request{Header: r.Header, Body: string(body)})
	var request struct{ Input []string }
	if err := json.Unmarshal(body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var data []any
	for i, text := range request.Input {
		vector := [256]float32{0.01} // even an empty text has a direction
		for word := range strings.FieldsSeq(text) {
			vector[byte(crc32.ChecksumIEEE([]byte(word)))]++
		}
		data = append(data, object{"index": i, "embedding": vector})
	}
	fmt.Fprint(w, encode(object{"data": data}))
}
