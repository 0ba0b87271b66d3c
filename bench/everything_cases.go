package main

import "strings"

func commandLines(pane string) []string {
	return []string{
		"version", "init zsh", "config get", "todos", "panes", "panes read " + pane, "run -- true",
		"search", "search git", "search e", "search zqxjkvwq", "search dokcer rn", "search r/[0-9]{5}x/",
		"search git --dir " + rareDir, "search --exit 77", "search git --cursor 5000", "search docker --around 5", "search --mode hybrid free up disk space",
		`search r/\w+\s+\d{9}/`, "search ee tt aa", "search e --cursor 50000", "search --author agent --until 100d --around 1440",
		"output show", "output search info", "output search e", "output search wombat", "output search info --dir " + rareDir,
		"threads list", "threads list --dir /nowhere", "threads search file", "threads search wombat", "threads search the --dir /nowhere", "threads read",
		"fix", "fix connection refused", "brief --dir " + bigProject, "ask how did I start a container",
		"forget --dry-run --query wombat", "forget --dry-run --query db.internal", "import", "doctor", "maintain", "stats", "stats --failed --since 200d",
	}
}

func toolCalls(pane, project string) (calls []outputCase) {
	type with = map[string]any
	add := func(tool, label string, arguments with) {
		calls = append(calls, outputCase{label: label, tool: tool, arguments: arguments})
	}
	add("search_history", "a common word", with{"query": "git"})
	add("search_history", "one letter", with{"query": "e"})
	add("search_history", "no match", with{"query": unmatched.text})
	add("search_history", "a regular expression with no match", with{"query": "r/[0-9]{5}x/"})
	add("search_history", "one with no plain text either", with{"query": `r/\w+\s+\d{9}/`})
	add("search_history", "a typo", with{"query": "dokcer rn"})
	add("search_history", "a rare directory", with{"query": "git", "dir": rareDir})
	add("search_history", "a status that no run has", with{"exit": 77})
	add("search_history", "a deep page", with{"query": "git", "cursor": "5000"})
	add("search_history", "by meaning, failures only", with{"query": "free up disk space", "mode": "hybrid", "failed": true})
	add("ask_history", "with no chat model", with{"question": "how did I start a container"})
	add("ask_history", "a dozen common words", with{"question": "which git docker test file src run npm commit service config log did I use"})
	add("read_output", "", with{})
	for _, tool := range []string{"search_output", "search_threads"} {
		terms := func(text string) []string { return strings.Split(text, ",") }
		add(tool, "a common word", with{"terms": terms("file")})
		add(tool, "no match", with{"terms": terms("wombat")})
		add(tool, "common words, never side by side", with{"terms": terms("completed request")})
		add(tool, "a rare directory", with{"terms": terms("info"), "dir": rareDir})
		add(tool, "long ago", with{"terms": terms("info"), "until": "290d"})
	}
	add("search_threads", "a deep page", with{"terms": []string{"file"}, "cursor": "t500"})
	add("list_threads", "", with{})
	add("list_threads", "another agent's", with{"agent": "codex"})
	add("read_thread", "", with{})
	add("find_fix", "the last failure", with{})
	add("find_fix", "a common error", with{"error": commonError.line})
	add("find_fix", "two common words", with{"error": "connection refused"})
	add("project_briefing", "", with{"dir": project})
	add("project_briefing", "since last year", with{"dir": project, "since": "365d"})
	add("list_projects", "", with{})
	add("list_panes", "", with{})
	add("pane_status", "", with{"pane_id": pane})
	add("read_pane_output", "", with{"pane_id": pane})
	add("add_todo", "", with{"dir": project, "text": "Measure again"})
	add("set_todo_status", "", with{"dir": project, "id": "1", "status": "done"})
	add("list_todos", "", with{"dir": project})
	add("append_scratchpad", "", with{"dir": project, "slug": "log", "text": "Measured"})
	add("read_scratchpad", "", with{"dir": project, "slug": "log"})
	return calls
}
