// Prints a checksum, and stays until its standard input ends. The imports make it large.
package main

import (
	"fmt"
	"go/types"
	"hash/crc32"
	"html/template"
	"io"
	"net/http"
	"os"
)

var parts = []any{http.ListenAndServeTLS, (*template.Template).Execute, (*types.Config).Check}

func main() {
	fmt.Println("checksum", crc32.ChecksumIEEE([]byte(fmt.Sprintf("%T", parts[len(os.Args)%3]))))
	io.Copy(io.Discard, os.Stdin)
}
