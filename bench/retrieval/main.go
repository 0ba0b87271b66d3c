// Retrieval prints recall@5 and MRR@10 for each search mode on each set of questions in a folder:
//
//	go run ./bench/retrieval -sets FOLDER
//
// A set is two files, with one JSON object a line:
//
//	NAME.commands.jsonl  {"command": "..."}
//	NAME.queries.jsonl   {"query": "...", "relevant": ["a command", ...]}
//
// Ranking is tuned on the odd lines of the queries, so it is the even ones that count.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/recall"
	"nacre/internal/safefile"
)

type question struct {
	Query    string
	Relevant []string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("retrieval: ")
	semantic := config.Defaults().Semantic
	sets := flag.String("sets", "", "the `folder` of sets")
	only := flag.String("only", "*", "a `pattern` for the names of the sets to use")
	keep := flag.String("keep", "", "keep stores and vectors in this `folder`, for the next run")
	flag.StringVar(&semantic.Model, "model", semantic.Model, "a name on the Hugging Face hub, or a folder")
	flag.StringVar(&semantic.Tldr, "tldr", semantic.Tldr, "the zip of tldr pages: a URL or a file")
	flag.Parse()
	if *sets == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(filepath.Join(*sets, *only+".queries.jsonl"), *keep, semantic); err != nil {
		log.Fatal(err)
	}
}

func run(pattern, root string, semantic config.Semantic) error {
	files, err := filepath.Glob(pattern)
	if len(files) == 0 {
		return cmp.Or(err, fmt.Errorf("no file matches %s", pattern))
	}
	if root == "" {
		if root, err = os.MkdirTemp("", "retrieval"); err != nil {
			return err
		}
		defer os.RemoveAll(root)
	}
	fmt.Print("| recall@5 / MRR@10 | mode | even lines (untuned) | odd lines | all |\n|---|---|--:|--:|--:|\n")
	for _, file := range files {
		set := strings.TrimSuffix(file, ".queries.jsonl")
		dirs, err := config.FindDirs(filepath.Join(root, filepath.Base(set)))
		if err == nil {
			err = prepare(dirs, set+".commands.jsonl", semantic)
		}
		if err == nil {
			err = evaluate(dirs, filepath.Base(set), file)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", set, err)
		}
	}
	return nil
}

// prepare makes a store of the commands, with every vector.
func prepare(dirs config.Dirs, commands string, semantic config.Semantic) error {
	settings := fmt.Sprintf("history.discover = false\n[semantic]\nenabled = true\nmodel = %q\ntldr = %q\n", semantic.Model, semantic.Tldr)
	ingester := ingest.New(dirs, ingest.Finish)
	defer ingester.Close()
	if err := cmp.Or(safefile.Write(dirs.ConfigFile(), []byte(settings)), ingester.Reload()); err != nil {
		return err
	}
	ctx, quietly := context.Background(), func(int, int) {}
	if err := errors.Join(ingester.Meaning().InstallModel(ctx, quietly), ingester.Meaning().InstallPages(ctx, quietly)); err != nil {
		return err
	}
	report, err := ingester.Import(commands, "jsonl", false)
	if err = cmp.Or(err, report.Err); err != nil {
		return err
	}
	if _, err := ingester.Maintain(); err != nil {
		return err
	}
	return ingester.MaintainMeaning(ctx, true)
}

func evaluate(dirs config.Dirs, name, queries string) error {
	text, err := safefile.ReadText(queries)
	if err != nil {
		return err
	}
	var questions []question
	for decoder := json.NewDecoder(strings.NewReader(string(text))); decoder.More(); {
		questions = append(questions, question{})
		if err := decoder.Decode(&questions[len(questions)-1]); err != nil {
			return fmt.Errorf("query %d: %w", len(questions), err)
		}
	}
	memory := recall.New(dirs, ingest.Finish)
	defer memory.Close()
	for _, mode := range recall.Modes() {
		var halves [2]score
		var all score
		for i, q := range questions {
			page, err := memory.History(recall.HistoryRequest{Query: q.Query, Mode: mode, Limit: 10})
			if err != nil {
				return fmt.Errorf("%q: %w", q.Query, err)
			}
			rank := 1 + slices.IndexFunc(page.Hits, func(hit recall.Hit) bool { return slices.Contains(q.Relevant, hit.Command) })
			halves[i%2].add(rank)
			all.add(rank)
		}
		fmt.Printf("| %s | %s | %s | %s | %s |\n", name, mode, halves[1], halves[0], all)
	}
	return nil
}

type score struct{ asked, inTopFive, reciprocals float64 }

// add takes the rank of the first relevant hit, or zero if there is none.
func (s *score) add(rank int) {
	if s.asked++; rank > 0 {
		s.reciprocals += 1 / float64(rank)
	}
	if rank > 0 && rank <= 5 {
		s.inTopFive++
	}
}

func (s score) String() string {
	return fmt.Sprintf("%.3f / %.3f", s.inTopFive/s.asked, s.reciprocals/s.asked)
}
