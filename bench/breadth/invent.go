package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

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
