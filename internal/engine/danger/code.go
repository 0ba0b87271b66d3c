package danger

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"nacre/internal/cmdline"
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

func isAmong(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

const (
	shells      = "sh bash zsh dash ash ksh csh tcsh fish nu pwsh powershell iex invoke-expression source . su sudo"
	languages   = "python perl ruby node deno bun php lua osascript rscript"
	downloaders = "curl wget fetch http https xh aria2c lynx nc ncat netcat iwr irm invoke-webrequest invoke-restmethod"
	databases   = "psql pgcli mysql mariadb mycli sqlite sqlite3 litecli duckdb sqlcmd sqlplus isql usql cqlsh clickhouse clickhouse-client cockroach snowsql snow bq " +
		"trino presto hive beeline spark-sql influx cypher-shell mongo mongosh turso wrangler gcloud aws invoke-sqlcmd"
)

func (c call) downloads() bool        { return isAmong(c.program, downloaders) }
func (c call) speaksToDatabase() bool { return isAmong(c.program, databases) }

// language drops a version: python3.12 is python.
func (c call) language() string { return strings.TrimRight(c.program, "0123456789.") }

func (c call) interprets() bool {
	return isAmong(c.program, shells) || isAmong(c.language(), languages)
}

// readsCode reports whether c runs its standard input, rather than a script that reads it.
func (c call) readsCode() bool {
	if !c.interprets() {
		return false
	}
	for _, arg := range c.args {
		switch {
		case arg == "-" || arg == "--" || arg == "/dev/stdin" || arg == "-s":
			return true
		case !strings.HasPrefix(arg, "-") && arg != "run" && c.program != "su":
			return false
		}
	}
	return true
}

func (c call) readsShellCode() bool { return isAmong(c.program, shells) && c.readsCode() }

var (
	substitutedDownload = pattern(`(?i)^\s*((\$|<)?\(|` + "`" + `)\s*(sudo\s+)?(\S*/)?(` + strings.ReplaceAll(downloaders, " ", "|") + `|\(?new-object)\s`)
	destructiveQuery    = pattern(`(?i)\bdrop\s+(table|database|schema|keyspace|owned|column|partition|index|view|materialized|user|role|measurement|series|tablespace|extension)\b` +
		`|(^|[;\s=])truncate\s+[\w"` + "`" + `\[]|\bdelete\s+from\b|\bdetach\s+delete\b|\balter\s+table\s+\S+\s+(drop|delete)\b|\b(purge\s+binary|reset\s+master)\b` +
		`|\.(drop|dropDatabase|dropIndexes|deleteMany|remove)\s*\(`)
	update          = pattern(`(?i)\bupdate\s+\S+\s+set\b[^;]*`)
	stringLiteral   = pattern(`'[^']*'`)
	destructiveCode = pattern(`\b(rmtree|rm_rf|rm_r|remove_tree|removedirs)\b|\brm(dir)?(Sync)?\(.*recursive|\b(delete_all|destroy_all|drop_all|flushall|flushdb)\b|\bunlink\b.*glob|to (shut down|restart)`)
	endlessForks    = pattern(`(?is)\b(while|for|loop)\b.*\bfork\b|\bfork\b.*\bwhile\b`)
)

// rateCode judges the programs, queries and downloads that a call is given to run.
func rateCode(c call, s *stage) Rating {
	isDownload := substitutedDownload().MatchString
	switch {
	case s.downloaded && c.readsCode(), c.program == "eval" && slices.ContainsFunc(c.args, isDownload), c.runsSubstitutedDownload(s):
		return Rating{High, "runs code straight from the network"}
	case c.speaksToDatabase() && slices.ContainsFunc(append([]string{s.input}, c.args...), destroysRows):
		return Rating{High, "drops or overwrites data in a database"}
	case isAmong(c.language(), languages+" rails"):
		code := strings.Join(append([]string{s.input}, c.args...), " ")
		if endlessForks().MatchString(code) {
			return Rating{High, "starts processes without end"}
		}
		if destructiveCode().MatchString(code) {
			return Rating{High, "runs code that destroys data"}
		}
	}
	return Rating{}
}

// runsSubstitutedDownload finds sh -c "$(curl ...)", sh <(curl ...) and a bare $(curl ...).
func (c call) runsSubstitutedDownload(s *stage) bool {
	code := []string{s.command.Args[0].Text}
	if operands := c.operands(); c.interprets() && len(operands) > 0 {
		code = append(code, operands[0])
	}
	if c.readsCode() {
		for _, r := range s.command.Redirects {
			code = append(code, r.Target.Text)
		}
	}
	return slices.ContainsFunc(code, substitutedDownload().MatchString)
}

func destroysRows(query string) bool {
	query = stringLiteral().ReplaceAllString(query, "''")
	if strings.HasPrefix(strings.ToLower(query), "explain") && !strings.Contains(strings.ToLower(query), "analyze") {
		return false
	}
	return destructiveQuery().MatchString(query) || slices.ContainsFunc(update().FindAllString(query, -1), func(statement string) bool {
		return !strings.Contains(strings.ToLower(statement), "where")
	})
}

var function = pattern(`([\w:.-]+)\s*\(\s*\)\s*[{(]|\bfunction\s+([\w:.-]+)`)

// isForkBomb finds a function or script that pipes into itself, and a loop that starts jobs for ever.
func isForkBomb(text string, commands []*cmdline.Command) bool {
	own := map[string]bool{"$0": true, "%0": true}
	for _, found := range function().FindAllStringSubmatch(text, -1) {
		own[strings.ToLower(found[1]+found[2])] = true
	}
	return slices.ContainsFunc(commands, func(c *cmdline.Command) bool {
		name := lastWord(c)
		return own[name] && c.Pipe != nil && lastWord(c.Pipe) == name
	}) || endlessJobs().MatchString(text)
}

var endlessJobs = pattern(`\bwhile\s+(true|:)\s*;\s*do\s[^;&]*&\s*done\b`)

// lastWord stands in for the program, which the parser cannot tell from the head of a function on the same line.
func lastWord(c *cmdline.Command) string {
	if len(c.Words) == 0 {
		return ""
	}
	word := strings.ToLower(c.Words[len(c.Words)-1].Text)
	return word[strings.LastIndexAny(word, "{(")+1:]
}
