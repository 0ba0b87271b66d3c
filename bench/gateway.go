package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"time"
)

// measureGateway has each backend for Atuin's AI client relay chats to a model that takes no time to think.
func measureGateway(b *bench) []*table {
	const atOnce, streams = 8, 1000
	t := &table{title: fmt.Sprintf("gateway, a %d KB request and %d deltas", requestBytes/1000, deltas)}
	log.Print(t.title)
	model := startModel()
	defer model.Close()
	chats := newChats()
	plain, burst := t.addRow("CPU per chat of one pasted log, ms"), t.addRow("CPU per chat with seven tools and two results, ms")
	paced := t.addRow(fmt.Sprintf("the same with %s between deltas", deltaGap))
	firstToken, memory := t.addRow("added to the first token, ms"), t.addRow(fmt.Sprintf("peak memory with %d open streams, MB", streams))

	const direct, turns = "the model", 200
	trials := map[string]trial{direct: func(turn int) (time.Duration, error) {
		return chats.send(model.URL+"/v1/chat/completions", turn, briefModel, nil)
	}}
	for _, c := range b.those(func(c *contender) bool { return c.gateway != nil }) {
		plain.cells[c.name] = b.cpuPerChat(c, model.URL, newPlainChats(), burstModel, 400, atOnce)
		burst.cells[c.name] = b.cpuPerChat(c, model.URL, chats, burstModel, 400, atOnce)
		paced.cells[c.name] = b.cpuPerChat(c, model.URL, chats, pacedModel, 48, atOnce)
		if runtime.GOOS == "linux" {
			memory.cells[c.name] = b.memoryOfStreams(c, model.URL, chats, streams)
		}
		g, err := b.startGateway(c, model.URL)
		if trials[c.name] = failing(err); err == nil {
			defer g.stop()
			trials[c.name] = func(turn int) (time.Duration, error) { return chats.send(g.url, turn, briefModel, nil) }
		}
	}
	results := takeTurns(turns, trials)
	for name, s := range results {
		if name != direct {
			firstToken.cells[name] = cell{median(s.ms) - median(results[direct].ms), errors.Join(s.err, results[direct].err)}
		}
	}
	return []*table{t}
}

type runningGateway struct {
	url    string // of its chat route
	cmd    *exec.Cmd
	cancel func()
}

func (b *bench) startGateway(c *contender, modelURL string) (*runningGateway, error) {
	h, err := b.newHome(c)
	if err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	free.Close()
	h.environ = append(h.environ, "BACKEND=openai", "OPENAI_BASE_URL="+modelURL+"/v1", "OPENAI_API_KEY=unchecked",
		"PORT="+strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	ctx, cancel := context.WithCancel(context.Background())
	g := &runningGateway{fmt.Sprintf("http://%s/api/cli/chat", free.Addr()), h.command(ctx, c.gateway...), cancel}
	if err = g.cmd.Start(); err == nil {
		err = eventually(func() error {
			connection, err := net.Dial("tcp", free.Addr().String())
			if err == nil {
				connection.Close()
			}
			return err
		})
	}
	if err != nil {
		g.stop()
	}
	return g, explain(g.cmd, err)
}

func (g *runningGateway) stop() {
	g.cancel()
	_ = g.cmd.Wait() // it was killed
}

// cpuPerChat leaves out the cost of starting, which a shorter run also has.
func (b *bench) cpuPerChat(c *contender, modelURL string, chats chats, model string, count, atOnce int) cell {
	cpu := func(count int) (time.Duration, error) {
		g, err := b.startGateway(c, modelURL)
		if err != nil {
			return 0, err
		}
		failures := make([]error, atOnce)
		var clients sync.WaitGroup
		for client := range atOnce {
			clients.Go(func() {
				for turn := client; turn < count && failures[client] == nil; turn += atOnce {
					_, failures[client] = chats.send(g.url, turn, model, nil)
				}
			})
		}
		clients.Wait()
		g.stop()
		return g.cmd.ProcessState.UserTime() + g.cmd.ProcessState.SystemTime(), errors.Join(failures...)
	}
	short, err := cpu(atOnce)
	if err != nil {
		return cell{err: err}
	}
	long, err := cpu(atOnce + count)
	return cell{(long - short).Seconds() * 1000 / float64(count), err}
}

// memoryOfStreams opens streams one after another, since a peer's queue of new connections is short.
func (b *bench) memoryOfStreams(c *contender, modelURL string, chats chats, streams int) cell {
	g, err := b.startGateway(c, modelURL)
	if err != nil {
		return cell{err: err}
	}
	defer g.stop()
	begun, ended := make(chan struct{}), make(chan error, streams)
	for turn := range streams {
		go func() {
			_, err := chats.send(g.url, turn, heldModel, begun)
			ended <- err
		}()
		select {
		case <-begun:
		case err := <-ended:
			return cell{err: fmt.Errorf("a stream ended early: %w", err)}
		}
	}
	peak, alive := memoryOf(g.cmd.Process.Pid, "VmHWM")
	if !alive {
		return cell{err: errors.New("the gateway died")}
	}
	return cell{value: peak}
}
