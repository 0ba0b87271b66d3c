package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"nacre/internal/timeline"
)

// generate makes a zsh history of three years. About 30% of its runs are distinct
// commands, 66 bytes long on average, and repeats follow Zipf's law. The commands
// are text to search, and are never run.
func generate(runs int, seed uint64) []byte {
	const span = 3 * 365 * 24 * 60 * 60
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Unix() - span
	g := newGenerator(seed, 0)
	var file []byte
	for i := range runs {
		seconds := int(math.Exp(2*g.NormFloat64() - 1.5))
		file = appendEntry(file, start+int64(i)*span/int64(runs), seconds, g.next())
	}
	return file
}

// appendEntry writes a run as zsh does with EXTENDED_HISTORY.
func appendEntry(file []byte, start int64, seconds int, command string) []byte {
	const meta, lastSpecial = 0x83, 0xa2
	file = fmt.Appendf(file, ": %d:%d;", start, seconds)
	for _, b := range []byte(command) {
		switch {
		case b == '\n':
			file = append(file, '\\', b)
		case b >= meta && b <= lastSpecial:
			file = append(file, meta, b^0x20)
		default:
			file = append(file, b)
		}
	}
	return append(file, '\n')
}

type generator struct {
	*rand.Rand
	seen map[string]bool
	past []string // every run but the habits
}

// newGenerator gives each stream of a seed its own numbers.
func newGenerator(seed, stream uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, stream)), seen: map[string]bool{}}
}

func (g *generator) runID() timeline.ID { return timeline.ID(g.Int64N(1<<60-1) + 1) }

func (g *generator) next() string {
	var command string
	switch roll := g.Float64(); {
	case roll < 0.30 || len(g.past) == 0:
		for command = g.invent(); g.seen[command]; {
			command = g.invent()
		}
		g.seen[command] = true
	case roll < 0.55:
		return g.ranked(habits)
	case roll < 0.70:
		command = g.past[len(g.past)-1-g.IntN(min(len(g.past), 20))]
	default: // the more a command was run, the likelier it is to be run again
		command = g.pick(g.past)
	}
	g.past = append(g.past, command)
	return command
}

func (g *generator) invent() string {
	switch roll := g.Float64(); {
	case roll < 0.004: // up to several kilobytes
		files := min(int(5/math.Pow(1-g.Float64(), 0.8)), 300)
		return g.fill("prettier --write" + strings.Repeat(" {path}", files))
	case roll < 0.008:
		return g.fill("while read -r line; do\n  " + g.pick(shapes) + "\ndone < {name}.txt")
	case roll < 0.012:
		return g.fill("tee {name}.sh <<'EOF'\n#!/bin/sh\n" + g.pick(shapes) + "\nEOF")
	case roll < 0.03:
		return g.fill(g.pick(shapes) + " && " + g.pick(shapes))
	case roll < 0.13:
		return g.fill(g.pick(shapes) + g.pick(endings))
	case roll < 0.26:
		return g.fill(g.pick(shortShapes))
	default:
		return g.fill(g.pick(shapes))
	}
}

// fill replaces each {slot} of a shape. Other braces are text.
func (g *generator) fill(shape string) string {
	parts := strings.Split(shape, "{")
	for i, part := range parts[1:] {
		slot, rest, _ := strings.Cut(part, "}")
		if value := g.value(slot); value != "" {
			parts[i+1] = value + rest
		} else {
			parts[i+1] = "{" + part
		}
	}
	return strings.Join(parts, "")
}

func (g *generator) value(slot string) string {
	switch slot {
	case "word":
		if g.IntN(200) == 0 {
			return g.pick(foreignWords)
		}
		return g.pick(words)
	case "name":
		return g.fill(g.pick([]string{"{word}", "{word}-{word}", "{word}_{word}", "{word}-{number}"}))
	case "path":
		return g.fill(g.ranked(folders) + "/{word}/{name}." + g.ranked(extensions))
	case "message":
		return g.fill(g.ranked(verbs) + " {word} {word} in the {name}")
	case "number":
		return strconv.Itoa(1 + g.IntN(9999))
	case "hash":
		return fmt.Sprintf("%08x", g.Uint32())
	}
	return ""
}

func (g *generator) pick(items []string) string { return items[g.IntN(len(items))] }

// ranked picks the nth item about 1/n as often as the first.
func (g *generator) ranked(items []string) string {
	return items[int(math.Pow(float64(len(items)+1), g.Float64()))-1]
}
