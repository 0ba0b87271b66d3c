package cli

import (
	"cmp"
	"context"

	"nacre/internal/background"
	"nacre/internal/ingest"
	"nacre/internal/visible"
)

// startSemantic asks nothing: enabling the feature is the consent to its downloads.
func (a *app) startSemantic() error {
	return a.withIngester(func(ingester *ingest.Ingester) error {
		ctx, ix := context.Background(), ingester.Meaning()
		for _, download := range ix.Downloads() {
			say("downloading %s", download)
		}
		progress := func(job string) func(done, total int) {
			return func(done, total int) { showProgress(job, done, total) }
		}
		modelErr := ix.InstallModel(ctx, progress("downloading the model"))
		if err := ix.InstallPages(ctx, progress("downloading the tldr pages")); err != nil {
			if ingester.Meaning().MissingPages() == nil {
				say("%v; those from last time are used", err)
			} else {
				say("%v; search by meaning works without them, but less well; to try again, run: nacre config enable semantic", err)
			}
		} else if ingester.Config.Semantic.Tldr == "" {
			say("semantic.tldr is empty; search by meaning works without the tldr pages, but less well")
		}
		if modelErr != nil {
			return modelErr
		}
		if _, err := ingester.CatchUp(); err != nil {
			return err
		}
		if err := ingester.Describe(true); err != nil {
			return err
		}
		plan, err := ingester.PlanVectors(true)
		if err != nil || len(plan.Tasks) == 0 {
			return err
		}
		say("making %s in the background, newest first; to wait for them, run: nacre maintain", visible.Count(len(plan.Tasks), "vector"))
		return background.Maintain(a.dirs)
	})
}

func (c *checkup) semantic() {
	if c.ingester == nil || !c.ingester.Config.Semantic.Enabled {
		return
	}
	settings := c.ingester.Config.Semantic
	var err error
	if c.thorough {
		err = c.ingester.CheckMeaning()
	} else {
		err = c.ingester.Describe(true)
	}
	if missing := c.ingester.Meaning().MissingPages(); missing != nil {
		c.fault("semantic", "%v", missing)
	}
	plan, planErr := c.ingester.PlanVectors(c.thorough)
	model := cmp.Or(settings.ServerModel, settings.Model)
	switch err = cmp.Or(err, planErr, c.ingester.Meaning().Try(context.Background(), c.ingester.Scrubber)); {
	case err != nil:
		c.fault("semantic", "%v", err)
	case len(plan.Tasks) > 0:
		c.note("semantic", "%d of %s remain to be made with %s; to wait for them, run: nacre maintain",
			len(plan.Tasks), visible.Count(plan.Done+len(plan.Tasks), "vector"), model)
	default:
		c.ok("semantic", "%s, made with %s", visible.Count(plan.Done, "vector"), model)
	}
}
