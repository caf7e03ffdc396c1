// SPDX-License-Identifier: GPL-2.0-or-later
// Each call of handle() outgrows its stack at its entry and later, allocates, sleeps and recovers.
package main

import (
	"os"
	"sync"
	"time"
)

var kept []byte

//go:noinline
func leaf() {}

//go:noinline
func deep(n int) int {
	var pad [64]int
	if n > 0 {
		pad[n%64] = deep(n - 1)
	}
	return pad[n%7]
}

//go:noinline
func catcher() {
	defer func() { recover() }()
	panic("caught")
}

//go:noinline
func handle(n int, delay time.Duration) int {
	var pad [2048]int
	pad[n] = n
	kept = make([]byte, 1<<16)
	time.Sleep(delay)
	deep(200)
	catcher()
	leaf()
	return pad[n] + 100
}

func main() {
	var group sync.WaitGroup
	for n := 0; n < 8; n++ {
		delay := time.Millisecond
		if n == 5 && len(os.Args) > 1 {
			delay, _ = time.ParseDuration(os.Args[1])
		}
		group.Add(1)
		go func(n int) {
			handle(n, delay)
			leaf()
			group.Done()
		}(n)
	}
	group.Wait()
}
