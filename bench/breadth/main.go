// Breadth times every operation through every interface that offers it, on a
// copy of a corpus with invented memories and an invented ledger.
//
//	go run ./bench/breadth -bin ctx-lsp -memories 100000 -requests 1000000 CORPUS
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	program  = flag.String("bin", "ctx-lsp", "the executable to time")
	memories = flag.Int("memories", 200, "how many memories to invent")
	requests = flag.Int("requests", 10_000, "how many requests to put in the ledger, over a year")
	runs     = flag.Int("runs", 9, "how often to make each call, with other arguments each time")
	only     = flag.String("only", "", "time only the rows that match this regular expression")
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("name one corpus: a git repository, such as corpus.sh makes")
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(corpus string) (err error) {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if *program, err = exec.LookPath(*program); err != nil {
		return err
	}
	if *program, err = filepath.Abs(*program); err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "ctx-lsp-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	p, err := newProject(home, corpus)
	if err != nil {
		return err
	}
	defer p.engine.Close()
	channels, stop, err := p.openChannels()
	defer stop()
	if err != nil {
		return err
	}
	rows, err := p.rows()
	if err != nil {
		return err
	}
	fmt.Print("| Median ms (slowest) |")
	for _, c := range channels {
		fmt.Printf(" %s |", c.name)
	}
	fmt.Printf("\n|%s\n", strings.Repeat("---|", len(channels)+1))
	for _, r := range rows {
		if !wanted.MatchString(r.label) {
			continue
		}
		fmt.Printf("| %s |", r.label)
		for _, c := range channels {
			cell, err := timeCell(r, c)
			if err != nil {
				return fmt.Errorf("%s through %s: %w", r.label, c.name, err)
			}
			fmt.Printf(" %s |", cell)
		}
		fmt.Println()
	}
	return nil
}

// timeCell gives each interface the same arguments, unless a row can use each only once.
func timeCell(r row, c channel) (string, error) {
	var times []time.Duration
	for n := range *runs {
		next := r.call(n)
		start := time.Now()
		if err := c.send(next); errors.Is(err, errNotOffered) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return fmt.Sprintf("%s (%s)", milliseconds(times[len(times)/2]), milliseconds(times[len(times)-1])), nil
}

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprint(d.Milliseconds())
}
