package process

import (
	"net"
	"os"
	"slices"
	"testing"
)

func TestThisProcessIsFoundWithItsPort(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	family := Family(All(), os.Getpid())
	if len(family) == 0 || family[0].Parent != os.Getppid() || !slices.Contains(Ports(family), listener.Addr().(*net.TCPAddr).Port) {
		t.Errorf("got %+v, with the ports %v", family, Ports(family))
	}
}

func FuzzProcFiles(f *testing.F) {
	const listening = "   0: 0100007F:1F90 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 42 1\n"
	f.Add("a) Z 1 (b\n", listening)
	f.Add("", "0: 0100007F 0 0A 0 0 0 0 0 42\n0: 0:10000 0 0A 0 0 0 0 0 42")
	f.Fuzz(func(t *testing.T, name, table string) {
		parseStat(5, name)
		got, _ := parseStat(5, "5 ("+name+") S 1 2 3 4 6 0 0 0 0 0 0 0 0 0 20 0 1 0 777 0\n")
		if got != (Process{Pid: 5, Parent: 1, Group: 2, Foreground: 6, Born: "777"}) {
			t.Errorf("its name made it %+v", got)
		}
		ports := listeningPorts(table+"\n"+listening, map[string]bool{"42": true})
		if !slices.Contains(ports, 8080) || slices.Contains(ports, 0) || listeningPorts(table, nil) != nil {
			t.Errorf("got the ports %v", ports)
		}
	})
}
