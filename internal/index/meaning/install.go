package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"nacre/internal/config"
	"nacre/internal/index/bert"
	"nacre/internal/index/hub"
	"nacre/internal/index/mapped"
	"nacre/internal/index/tldr"
	"nacre/internal/visible"
)

// A prepared file is named by its format and the setting that it came from.
func (ix *Index) prepared(kind, format, setting string) string {
	return filepath.Join(ix.dirs.Cache, kind, fmt.Sprintf("%s-%016x", format, digest(setting)))
}

func (ix *Index) modelPath() string { return ix.prepared("model", "bert-1", ix.settings.Model) }
func (ix *Index) pagesPath() string { return ix.prepared("tldr", "pages-1", ix.settings.Tldr) }

// UsesServer reports whether vectors come from a model server.
func (ix *Index) UsesServer() bool { return ix.settings.ServerModel != "" }

// MissingModel gives the remedy if there is nothing to make vectors with.
func (ix *Index) MissingModel() error {
	if ix.model != nil || ix.UsesServer() {
		return nil
	}
	return errors.New("the model that semantic.model names is not installed; run: nacre config enable semantic")
}

// MissingPages gives the remedy if pages are wanted and not there.
func (ix *Index) MissingPages() error {
	if ix.pages.Bytes != nil || ix.settings.Tldr == "" {
		return nil
	}
	return errors.New("the tldr pages are not installed, so search by meaning finds less; to fetch them, run: nacre config enable semantic")
}

// modelFolder gives the model's folder, if it is on this machine.
func (ix *Index) modelFolder() (folder string, ok bool) {
	folder = config.ExpandHome(ix.settings.Model)
	if info, err := os.Stat(folder); err == nil && info.IsDir() || !hub.Model(ix.settings.Model).Valid() {
		return folder, true
	}
	needed, _ := bert.Files()
	return hub.Model(ix.settings.Model).Cached(needed)
}

func (ix *Index) pagesAreRemote() bool {
	return strings.HasPrefix(ix.settings.Tldr, "https://") || strings.HasPrefix(ix.settings.Tldr, "http://")
}

// archive is where the zip of pages is, or will be once it is downloaded.
func (ix *Index) archive() string {
	if ix.pagesAreRemote() {
		return ix.prepared("tldr", "zip", ix.settings.Tldr)
	}
	return config.ExpandHome(strings.TrimPrefix(ix.settings.Tldr, "file://"))
}

// Downloads says what InstallModel and InstallPages will fetch, and from where.
func (ix *Index) Downloads() (downloads []string) {
	if _, here := ix.modelFolder(); !here && !ix.UsesServer() {
		downloads = append(downloads, fmt.Sprintf("the model from %s into %s", hub.Model(ix.settings.Model).URL(), visible.Path(hub.Cache())))
	}
	if ix.pagesAreRemote() {
		downloads = append(downloads, "the tldr pages (CC BY 4.0, by the tldr-pages team and contributors) from "+ix.settings.Tldr)
	}
	return downloads
}

// InstallModel prepares the model, downloading it if it is not on this machine.
func (ix *Index) InstallModel(ctx context.Context, progress hub.Progress) (err error) {
	if ix.UsesServer() {
		return nil
	}
	folder, here := ix.modelFolder()
	if here {
		// A copy in the hub's cache may have been cut short by whoever fetched it.
		if err = ix.prepareModel(folder); err == nil || folder == config.ExpandHome(ix.settings.Model) {
			return err
		}
	}
	needed, optional := bert.Files()
	name := hub.Model(ix.settings.Model)
	if folder, err = name.Fetch(ctx, needed, optional, progress); err != nil {
		return fmt.Errorf("cannot download the model from %s: %w; try again, or set semantic.model to a folder that holds it", name.URL(), err)
	}
	return ix.prepareModel(folder)
}

func (ix *Index) prepareModel(folder string) error {
	if err := bert.Prepare(folder, ix.modelPath()); err != nil {
		return fmt.Errorf("cannot use the model in %s: %w; set semantic.model to a BERT sentence model", visible.Path(folder), err)
	}
	return removeAllBut(filepath.Dir(ix.modelPath()), filepath.Base(ix.modelPath()))
}

// InstallPages prepares the pages, downloading today's if they have a URL.
func (ix *Index) InstallPages(ctx context.Context, progress hub.Progress) error {
	if ix.settings.Tldr == "" {
		return nil
	}
	if ix.pagesAreRemote() {
		if err := hub.Download(ctx, ix.settings.Tldr, ix.archive(), progress); err != nil {
			return fmt.Errorf("cannot download the tldr pages: %w", err)
		}
	}
	return ix.preparePages()
}

func (ix *Index) preparePages() error {
	if err := tldr.Prepare(ix.archive(), ix.pagesPath()); err != nil {
		return fmt.Errorf("cannot use the tldr pages in %s: %w", visible.Path(ix.settings.Tldr), err)
	}
	return removeAllBut(filepath.Dir(ix.pagesPath()), fmt.Sprintf("%016x", digest(ix.settings.Tldr)))
}

// Unprepared gives the work of preparing whatever is missing and can be had with no download.
func (ix *Index) Unprepared() (jobs []func() error) {
	if ix.MissingModel() != nil {
		if folder, here := ix.modelFolder(); here {
			jobs = append(jobs, func() error { return ix.prepareModel(folder) })
		}
	}
	if ix.MissingPages() != nil && tldr.IsArchive(ix.archive()) {
		jobs = append(jobs, ix.preparePages)
	}
	return jobs
}

// DropDamaged reads every byte of the open files, deletes those that are damaged, and closes the rest.
func (ix *Index) DropDamaged() {
	files := map[string]*mapped.File{ix.pagesPath(): &ix.pages.File, wordsPath(ix.dirs, ix.words.generation): &ix.words.File}
	if ix.model != nil {
		files[ix.modelPath()] = &ix.model.File
	}
	var damaged []string
	for path, file := range files {
		if file.Bytes != nil && !file.Sound() {
			damaged = append(damaged, path)
		}
	}
	ix.Close()
	for _, path := range damaged {
		_ = os.Remove(path) // if it stays, the next search finds it out
	}
}

// removeAllBut empties a directory of the files whose names lack a text.
func removeAllBut(dir, kept string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), kept) {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
