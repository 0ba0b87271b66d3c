// Bench measures nacre beside whichever of its peers are on PATH, and prints
// Markdown tables for docs/performance.md. Run it in the repository:
//
//	go run ./bench
//	go run ./bench -sizes 10000 -sections history,picker
//
// Contenders take turns, so that a change in the machine's load falls on all of
// them. Each has a throwaway home and none of the caller's environment but PATH.
// A time counts only if the answer was right: a contender that fails is shown as
// failed, and if it is nacre the exit status is 1.
//
// A new peer is an entry in contenders.go; a new subject is a file and an entry
// in sections.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
)

type section struct {
	name    string
	measure func(*bench) []*table
}

var sections = []section{
	{"history", measureHistory},
	{"prompt", measurePrompt},
	{"broken", measureBroken},
	{"picker", measurePicker},
	{"assistant", measureAssistant},
	{"capture", measureCapture},
	{"output", measureOutput},
	{"threads", measureThreads},
	{"fixes", measureFixes},
	{"meaning", measureMeaning},
	{"gateway", measureGateway},
	{"everything", measureEverything},
}

// bench is what the sections of one run share.
type bench struct {
	dir        string
	seed       uint64
	contenders []*contender
	shells     []shell
	histories  []*history
	meaning    meaningOptions
}

type options struct {
	sizes    []int
	seed     uint64
	sections []section
	history  string
	meaning  meaningOptions
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if err := run(parseFlags()); err != nil {
		log.Fatal(err)
	}
}

func parseFlags() options {
	o := options{sizes: []int{10_000, 100_000, 1_000_000}, sections: sections}
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	all := strings.Join(names, ",")
	flag.Uint64Var(&o.seed, "seed", 1, "the same seed makes the same histories and output")
	flag.StringVar(&o.history, "history", "", "use a copy of this zsh history `file` instead of making any")
	flag.Func("sizes", "a `list` of how many runs each history has (default 10000,100000,1000000)", func(list string) error {
		o.sizes = nil
		for item := range strings.SplitSeq(list, ",") {
			size, err := strconv.Atoi(item)
			if err != nil || size < 100 {
				return fmt.Errorf("%q is not a number from 100 up", item)
			}
			o.sizes = append(o.sizes, size)
		}
		return nil
	})
	flag.Func("sections", "a `list` of what to measure (default "+all+")", func(list string) error {
		o.sections = nil
		for name := range strings.SplitSeq(list, ",") {
			i := slices.Index(names, name)
			if i < 0 {
				return fmt.Errorf("no section is named %q; choose from %s", name, all)
			}
			o.sections = append(o.sections, sections[i])
		}
		return nil
	})
	o.meaning.addFlags()
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	return o
}

func run(o options) error {
	// The name is short because a peer's socket path has to fit in about 100 bytes.
	dir, err := os.MkdirTemp("", "nb")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt)
	go func() { // the homes can hold a gigabyte
		<-interrupt
		_ = os.RemoveAll(dir)
		log.Fatal("interrupted")
	}()
	b := &bench{dir: dir, seed: o.seed, shells: findShells(), meaning: o.meaning}
	if b.histories, err = loadHistories(o); err != nil {
		return err
	}
	if err := b.findContenders(); err != nil {
		return err
	}
	fmt.Print(b.describe(o))
	failed := false
	for _, s := range o.sections {
		for _, t := range s.measure(b) {
			fmt.Print("\n", t.markdown())
			failed = failed || t.nacreFailed()
		}
	}
	if failed {
		return errors.New("nacre failed a measurement; the cause is under its table")
	}
	return nil
}
