// Go moves a goroutine's stack as it grows, so its frames never return to where they were built.
package main

import (
	"fmt"
	_ "net" // It makes the program link dynamically.
	"sync"
)

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

func main() {
	var all sync.WaitGroup
	for i := 0; i < 300; i++ {
		all.Add(1)
		go func() {
			depth(2000)
			all.Done()
		}()
	}
	all.Wait()
	fmt.Println("done")
}
