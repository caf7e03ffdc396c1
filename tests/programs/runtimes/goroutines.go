// SPDX-License-Identifier: GPL-2.0-or-later
// Two kinds of goroutine sleep in the same helper, grow their stacks, panic, are preempted, and call C.
package main

// extern void back(void);
// static void __attribute__((noinline)) through_c(void) { back(); __asm__(""); }
import "C"

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const rounds = 10

var stop int32
var root = 2.0

//go:noinline
func leaf() {}

//export back
func back() { leaf() }

//go:noinline
func redDone() {}

//go:noinline
func blueDone() {}

//go:noinline
func deep(n int) int {
	var pad [64]int
	if n == 0 {
		return 0
	}
	pad[n%64] = deep(n - 1)
	return pad[n%7]
}

//go:noinline
func thrower() { panic("caught") }

//go:noinline
func catcher() {
	defer func() { recover() }()
	thrower()
}

//go:noinline
func wait(n int, turn chan int) {
	turn <- n
	time.Sleep(time.Duration(n%3) * time.Millisecond)
	<-turn
}

//go:noinline
func red(group *sync.WaitGroup, n int, turn chan int) {
	for i := 0; i < rounds; i++ {
		wait(n*i, turn)
		deep(40)
		C.through_c()
		redDone()
	}
	group.Done()
}

//go:noinline
func blue(group *sync.WaitGroup, n int, turn chan int) {
	for i := 0; i < rounds; i++ {
		wait(n+i, turn)
		catcher()
		blueDone()
	}
	group.Done()
}

// It is inlined, and takes time without taking branches.
func slow(x float64) float64 { return math.Sqrt(math.Sqrt(math.Sqrt(math.Sqrt(x + 2)))) }

// Only a signal can preempt this loop.
//
//go:noinline
func spin(started chan int) {
	started <- 0
	for atomic.LoadInt32(&stop) == 0 {
		root = slow(slow(slow(slow(slow(slow(root))))))
	}
	spun()
	started <- 0
}

//go:noinline
func spun() {}

func main() {
	var group sync.WaitGroup
	turn := make(chan int, 3)
	runtime.GOMAXPROCS(4)
	for n := 0; n < 4; n++ {
		group.Add(2)
		go red(&group, n, turn)
		go blue(&group, n, turn)
	}
	group.Wait()

	started := make(chan int)
	runtime.GOMAXPROCS(1)
	go spin(started)
	<-started
	runtime.Gosched()
	atomic.StoreInt32(&stop, 1)
	<-started
}
