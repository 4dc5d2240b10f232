module github.com/earshot-go/earshot/replicate/transport

go 1.26.0

require (
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

require (
	github.com/coder/websocket v1.8.16
	github.com/earshot-go/earshot v0.0.0
	github.com/stretchr/testify v1.12.1
	golang.org/x/time v0.16.0
)

replace github.com/earshot-go/earshot => ../..
