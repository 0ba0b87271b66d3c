// Manual writes the man pages and shell completions that go into packages:
//
//	go run ./cmd/manual DIR
package main

import (
	"compress/gzip"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"nacre/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root := cli.Tree()
	return errors.Join(
		os.RemoveAll(man),
		os.MkdirAll(man, 0o755),
		os.MkdirAll(completions, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(completions, "nacre.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_nacre")),
		root.GenFishCompletionFile(filepath.Join(completions, "nacre.fish"), true),
		writeManPages(root, man),
	)
}

func writeManPages(cmd *cobra.Command, dir string) error {
	file, err := os.Create(filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1.gz"))
	if err != nil {
		return err
	}
	cmd.DisableAutoGenTag = true
	page := gzip.NewWriter(file)
	err = errors.Join(doc.GenMan(cmd, &doc.GenManHeader{Source: "nacre", Manual: "nacre"}, page), page.Close(), file.Close())
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			err = errors.Join(err, writeManPages(child, dir))
		}
	}
	return err
}
