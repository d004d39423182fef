// Memory times recall and writes over invented memories, from the shell and in
// a running process.
//
//	go run ./bench/memory -bin ctx-lsp 10000 100000
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

const runs = 40

func main() {
	binary := flag.String("bin", "ctx-lsp", "the executable to time")
	flag.Parse()
	fmt.Println("memories  operation           median ms  slowest ms  CPU ms")
	for _, arg := range flag.Args() {
		count, err := strconv.Atoi(arg)
		if err == nil {
			err = measure(*binary, count)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func measure(binary string, count int) error {
	home, err := os.MkdirTemp("", "ctx-lsp-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	project := filepath.Join(home, "project")
	if err := os.Mkdir(project, 0o700); err != nil {
		return err
	}
	var cpu time.Duration
	shell := func(input []byte, args ...string) error {
		command := exec.Command(binary, args...)
		command.Dir, command.Stdin, command.Stderr = project, bytes.NewReader(input), os.Stderr
		command.Env = []string{"HOME=" + home, "XDG_DATA_HOME=" + home}
		err := command.Run()
		if err == nil {
			cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}
		return err
	}
	e, err := engine.Open(project, engine.WithDirs(home, filepath.Join(home, "ctx-lsp"), home))
	if err != nil {
		return err
	}
	defer e.Close()

	ctx, words := context.Background(), newInventor()
	rows := words.rows(count)
	for _, step := range []struct {
		name string
		runs int
		run  func() error
	}{
		{"shell import", 1, func() error { return shell(rows, "memory", "import", "-") }},
		{"shell recall", runs, func() error { return shell(nil, "recall", words.query()) }},
		{"shell remember", runs, func() error { return shell(nil, "remember", words.fact()) }},
		{"shell observe", runs, func() error {
			line, _ := json.Marshal(memory.Event{Role: memory.User, Text: words.query()})
			return shell(line, "memory", "observe")
		}},
		{"shell context", runs, func() error { return shell(nil, "context", words.query()) }},
		{"running recall", 5 * runs, func() error {
			found, err := e.Recall(ctx, engine.RecallRequest{Query: words.query()})
			if err == nil && len(found.Memories) == 0 {
				return fmt.Errorf("recall found nothing in %s", home)
			}
			return err
		}},
	} {
		cpu = 0
		times := make([]time.Duration, step.runs)
		for i := range times {
			start := time.Now()
			if err := step.run(); err != nil {
				return fmt.Errorf("%s: %w", step.name, err)
			}
			times[i] = time.Since(start)
		}
		slices.Sort(times)
		fmt.Printf("%8d  %-18s %10.1f %11.1f", count, step.name, milliseconds(times[len(times)/2]), milliseconds(times[len(times)-1]))
		if cpu > 0 {
			fmt.Printf(" %7.1f", milliseconds(cpu)/float64(step.runs))
		}
		fmt.Println()
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// An inventor draws on a few common words and a long tail of rare ones, as real text does.
type inventor struct {
	random *rand.Rand
	tail   *rand.Zipf
}

func newInventor() inventor {
	random := rand.New(rand.NewPCG(1, 2))
	return inventor{random, rand.NewZipf(random, 1.1, 8, 40_000)}
}

func (v inventor) pick(options string) string {
	list := strings.Fields(options)
	return list[v.random.IntN(len(list))]
}

func (v inventor) rare() string {
	var word strings.Builder
	for n := v.tail.Uint64() + 100; n > 0; n /= 70 {
		word.WriteString(string("bcdfgklmnprstv"[n%14]) + string("aeiou"[n/14%5]))
	}
	return word.String()
}

const (
	subjects = "orders invoices sessions uploads search billing login reports webhooks exports refunds alerts images payments emails backups"
	products = "PostgreSQL MySQL Redis Kafka RabbitMQ S3 Elasticsearch gRPC Sentry Stripe Terraform React SQLite Celery Playwright"
	aspects  = "timeout cache retry pagination migration queue index schema logging permission encryption batch database"
	chinese  = "订单 支付 退款 缓存 超时 重试 日志 权限 数据库 消息队列 分页 导出 库存 登录"
)

func (v inventor) fact() string {
	if v.random.IntN(10) < 3 {
		return fmt.Sprintf("%s的%s用 %s，因为 %s 的%s最多 %d 次。", v.pick(chinese), v.pick(chinese), v.pick(products), v.rare(), v.pick(chinese), v.random.IntN(90))
	}
	return fmt.Sprintf("The %s %s for %s uses %s through %s_%s, because %s %s must stay under %d seconds.",
		v.rare(), v.pick(aspects), v.pick(subjects), v.pick(products), v.rare(), v.pick(aspects), v.rare(), v.pick(subjects), v.random.IntN(90))
}

func (v inventor) query() string {
	if v.random.IntN(10) < 3 {
		return v.pick(chinese) + "的" + v.pick(chinese) + "是怎么做的"
	}
	return fmt.Sprintf("which %s do we use for %s %s?", v.pick(aspects), v.rare(), v.pick(subjects))
}

func (v inventor) rows(count int) []byte {
	var rows bytes.Buffer
	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range count {
		row, _ := json.Marshal(map[string]any{"text": v.fact(), "session": strconv.Itoa(i / 8), "time": start.Add(time.Duration(i) * 5 * time.Minute)})
		rows.Write(append(row, '\n'))
	}
	return rows.Bytes()
}
