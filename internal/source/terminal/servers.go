package terminal

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"nacre/internal/config"
	"nacre/internal/source/terminal/tmux"
	"nacre/internal/store/capture"
)

// tmuxHere gives the tmux program and the places of its sockets, by this process's environment.
func tmuxHere() (here capture.Tmux) {
	here.Program, _ = exec.LookPath("tmux")
	here.Places = []string{tmux.SocketDir()}
	if server, ok := tmux.Current(); ok && filepath.Dir(server.Socket) != here.Places[0] {
		here.Places = append(here.Places, server.Socket)
	}
	return here
}

// RememberTmux notes how the user reaches tmux, for readers that are given no environment.
func RememberTmux(dirs config.Dirs) {
	const mostPlaces = 16
	known, here := capture.KnownTmux(dirs), tmuxHere()
	older := slices.DeleteFunc(slices.Clone(known.Places), func(place string) bool { return slices.Contains(here.Places, place) })
	if here.Program == "" || here.Program == known.Program && len(older)+len(here.Places) == len(known.Places) {
		return
	}
	here.Places = append(here.Places, older[:min(len(older), mostPlaces)]...)
	_ = capture.SetKnownTmux(dirs, here) // the next shell tries again
}

// TmuxServers lists the user's servers.
func TmuxServers(dirs config.Dirs) []tmux.Server {
	known := capture.KnownTmux(dirs)
	if here := tmuxHere(); known.Program == "" {
		known = here
	} else if os.Getenv("TMUX") != "" || os.Getenv("TMUX_TMPDIR") != "" {
		known.Places = append(known.Places, here.Places...)
	}
	var servers []tmux.Server
	for _, place := range known.Places {
		sockets := []string{place}
		entries, _ := os.ReadDir(place)
		for _, entry := range entries {
			sockets = append(sockets, filepath.Join(place, entry.Name()))
		}
		for _, socket := range sockets {
			socket, _ = filepath.EvalSymlinks(socket)
			server := tmux.Server{Program: known.Program, Socket: socket}
			if info, err := os.Stat(socket); err == nil && info.Mode()&os.ModeSocket != 0 && known.Program != "" && !slices.Contains(servers, server) {
				servers = append(servers, server)
			}
		}
	}
	return servers
}
