package danger

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"nacre/internal/cmdline"
	"nacre/internal/wordlist"
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

const (
	shells    = cmdline.Shells + " iex invoke-expression source . su sudo"
	languages = "python perl ruby node deno bun php lua osascript rscript"
	databases = "psql pgcli mysql mariadb mycli sqlite sqlite3 litecli duckdb sqlcmd sqlplus isql usql cqlsh clickhouse clickhouse-client cockroach snowsql snow bq " +
		"trino presto hive beeline spark-sql influx cypher-shell mongo mongosh turso wrangler gcloud aws invoke-sqlcmd redis-cli nc ncat telnet"
)

func (c call) speaksToDatabase() bool { return wordlist.Has(databases, c.program) }

// language drops a version: python3.12 is python.
func (c call) language() string { return strings.TrimRight(c.program, "0123456789.") }

func (c call) interprets() bool {
	return wordlist.Has(shells, c.program) || wordlist.Has(languages, c.language())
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

var (
	destructiveQuery = pattern(`(?i)\bdrop\s+(table|database|schema|keyspace|owned|column|partition|index|view|materialized|user|role|measurement|series|tablespace|extension)\b` +
		`|(^|[;\s=])truncate\s+[\w"` + "`" + `\[]|\bdelete\s+from\b|\bdetach\s+delete\b|\balter\s+table\s+\S+\s+(drop|delete)\b|\b(purge\s+binary|reset\s+master)\b` +
		`|^flush(_all|all|db)(\s|$)|\.(drop|dropDatabase|dropIndexes|deleteMany|remove)\s*\(`)
	update          = pattern(`(?i)\bupdate\s+\S+\s+set\b[^;]*`)
	stringLiteral   = pattern(`'[^']*'`)
	destructiveCode = pattern(`\b(rmtree|rm_rf|rm_r|remove_tree|removedirs)\b|\brm(dir)?(Sync)?\(.*recursive|\b(delete_all|destroy_all|drop_all|flushall|flushdb)\b|\bunlink\b.*glob|to (shut down|restart)`)
	endlessForks    = pattern(`(?is)\b(while|for|loop)\b.*\bfork\b|\bfork\b.*\b(while|for)\b`)
)

// rateCode judges the programs and queries that a call is given to run.
func rateCode(c call, s *stage) Rating {
	switch {
	case c.speaksToDatabase() && slices.ContainsFunc(append([]string{s.input}, c.args...), destroysRows):
		return Rating{High, "drops or overwrites data in a database"}
	case wordlist.Has(languages+" rails", c.language()):
		code := strings.Join(append([]string{s.input}, c.args...), " ")
		if endlessForks().MatchString(code) {
			return Rating{High, "starts processes without end"}
		}
		if fetchedCode().MatchString(code) {
			return fromTheNetwork
		}
		if destructiveCode().MatchString(code) {
			return Rating{High, "runs code that destroys data"}
		}
	}
	return Rating{}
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
