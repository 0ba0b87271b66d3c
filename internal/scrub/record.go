package scrub

import "strings"

// records reads the files that give a password a place but no label.
func (f *finder) records(line string) {
	if len(line) > reach || line == "" || blank.has(line[0]) {
		return
	}
	var room [4]value
	var v value
	l := password.atMost(unlessName)
	switch row := fields(line, room[:0]); len(row) {
	case 1:
		v, l = pgpassPassword(line), password
	case 2:
		v = relayPassword(line, row)
	case 3:
		if row[0].in(line) == "user" && strings.Count(line, " ") == 2 { // a script for ftp
			v = row[2]
		}
	case 4:
		v = chapPassword(line, row)
	}
	if v.start < v.end && l.accepts(v.in(line)) {
		f.add(line, v.start, v.end, l.kind)
	}
}

// fields splits a line at blanks outside double quotes. It returns nil if room is too small.
func fields(line string, room []value) []value {
	for i := 0; i < len(line); i = skip(line, i, blank) {
		if len(room) == cap(room) {
			return nil
		}
		if line[i] == '"' {
			if n := strings.IndexByte(line[i+1:], '"'); n >= 0 && blank.has(at(line, i+n+2)) {
				room = append(room, value{i + 1, i + 1 + n, true})
				i += n + 2
				continue
			}
		}
		room = append(room, value{start: i, end: skip(line, i, visible)})
		i = room[len(room)-1].end
	}
	return room
}

// pgpassPassword reads host:port:database:user:password.
func pgpassPassword(line string) value {
	if strings.Count(line, ":") != 4 || !visible.all(line) {
		return value{}
	}
	parts := strings.Split(line, ":")
	port, user := parts[1], parts[3]
	if port != "*" && (!digit.all(port) || len(port) < 4) || letter.count(user) == 0 || isHex(user) {
		return value{}
	}
	return value{start: len(line) - len(parts[4]), end: len(line)}
}

// relayPassword reads "[host]:port user:password", as in Postfix's sasl_passwd.
func relayPassword(line string, row []value) value {
	user, _, found := strings.Cut(withoutColonsInMasks(row[1].in(line)), ":")
	if !found || user == "" || !nameByte.all(strings.Replace(user, "@", ".", 1)) {
		return value{}
	}
	host, port, _ := strings.Cut(row[0].in(line), ":")
	name := strings.Trim(host, "[]")
	isMail := words("25 465 587 2525 submission smtps").has(port) || port == "" && words("smtp mail relay").within(name)
	if !isMail || !nameByte.all(name) || !strings.Contains(name, ".") || isFile(name) || isAddress(row[1].in(line)) && !strings.Contains(user, "@") {
		return value{}
	}
	return value{start: row[1].start + len(user) + 1, end: row[1].end}
}

// chapPassword reads "client server password address", as in PPP's chap-secrets.
func chapPassword(line string, row []value) value {
	client, server, address := row[0].in(line), row[1].in(line), row[3].in(line)
	anyAddress := address == "*" || strings.Count(address, ".") == 3 && (digit|dot).all(address)
	if !anyAddress || !letter.has(at(client, 0)) || server != "*" && !words("pptp l2tp ppp sstp").within(server) {
		return value{}
	}
	return row[2]
}
