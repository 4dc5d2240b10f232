module github.com/earshot-go/earshot/replicate/cmd/earshot/internal/inspect/browsertest

go 1.26.0

require (
	github.com/chromedp/chromedp v0.24.8
	github.com/earshot-go/earshot v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/chromedp/cdproto v0.161.4 // indirect
	github.com/go-json-experiment/json v0.0.0-20260213210345-44df1a37e875 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/earshot-go/earshot => ../../../../../..
